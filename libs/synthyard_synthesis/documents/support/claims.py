"""The verdict on one claim: rules for its figures and names, and a model for its meaning."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import exp

from synthyard_base.errors import InputError
from synthyard_base.settings import Settings
from synthyard_synthesis.documents.content.verdict import Verdict
from synthyard_synthesis.documents.support.arithmetic import OPERATION_WORDS
from synthyard_synthesis.documents.support.attribution import attribution_problems
from synthyard_synthesis.documents.support.conflicts import Findings, apply_rules, respelled
from synthyard_synthesis.documents.support.copies import is_copied
from synthyard_synthesis.documents.support.coverage import Coverage, coverage, least_coverage
from synthyard_synthesis.documents.support.joins import join_problems
from synthyard_synthesis.documents.support.meaning import Judgement, Meaning, is_english
from synthyard_synthesis.documents.support.premises import premises, window
from synthyard_synthesis.documents.support.reading import read
from synthyard_synthesis.documents.support.sources import Source
from synthyard_synthesis.documents.support.swaps import is_reordered

_QUOTED = Verdict(support="quoted", score=1.0)
_COMPUTED = Verdict(support="calculated", score=1.0)
_UNCITED = Verdict(support="uncited", score=0.0, problems=("it cites nothing",))
_MOST_PROBLEMS = 3
_REFERENCE = re.compile(r" ?\[f?\d{1,4}(?:[,–-] ?f?\d{1,4})*\](?=[\s.,;:\[。]|$)")
# The model's probabilities at which it is believed outright.
_SURELY_ENTAILED = 0.9
_BEYOND_DOUBT = 0.97
_CONTRADICTED = 0.5
_DOUBTED = 0.2
_MAYBE_ENTAILED = 0.05
_SHORT_PASSAGE = 400
# A claim with less of its wording in the source is about something else.
_UNRELATED = 0.1
# A premise with this much of what all the sources share with a claim is what the claim restates.
_RESTATED = 0.8
# With less of its wording in the source, a second reading by the model seldom saves a claim.
_HOPELESS = 0.35
# Fitted by `benchmarks/citation_support.py fit`.
_BIAS, _COVERAGE_WEIGHT, _CLAUSE_WEIGHT, _ENTAILMENT_WEIGHT = -2.74, 2.7, 1.81, 1.84


class ClaimChecker:
    """Its verdicts may take a model's time, so keep them off an event loop."""

    def __init__(self, settings: Settings) -> None:
        self.meaning = Meaning.of(settings)
        self._threshold = settings.support_threshold

    def check(self, claim: str, sources: Sequence[Source], spelled_out: str = "") -> Verdict:
        """A claim that was judged is unsupported exactly when its score is below the threshold.

        `spelled_out` is what the model reads in its place, such as a row with its columns' names.
        """
        if not (sources := [source for source in sources if source.text.strip()]):
            return _UNCITED
        computed = (line for s in sources if s.is_computed for line in s.text.splitlines())
        if any(claim.rstrip(".") in line and is_copied(claim, line) for line in computed):
            return _COMPUTED
        if any(is_copied(claim, source.text) for source in sources):
            return _QUOTED
        texts = list(dict.fromkeys(text for source in sources for text in source.texts))
        covered = coverage(read(claim), [read(text) for text in texts])
        found = apply_rules(claim, texts)
        if found.conflicts:
            return self._unsupported(covered.score, found.conflicts, is_final=True)
        found.oversights.extend(attribution_problems(claim, sources))
        candidates = premises(claim, sources)
        if obstacle := self.meaning.obstacle(claim, *candidates[-1:]):
            return self._without_model(claim, texts, covered, found, obstacle)
        judgement = self._best_judgement(
            candidates, respelled(found.without_results or spelled_out or claim, texts)
        )
        doubts = found.oversights + found.doubts * (judgement.entailed < _SURELY_ENTAILED)
        doubts += join_problems(read(claim), sources) if not spelled_out else ()
        if doubts:
            return self._unsupported(covered.score, doubts)
        if found.without_results:
            return self._calculated(found.without_results, texts, judgement)
        return self._judged(claim, candidates[0], sources, covered, judgement)

    def _best_judgement(self, candidates: Sequence[str], claim: str) -> Judgement:
        best = Judgement(0.0, 0.0)
        for premise in candidates:
            if is_reordered(read(claim), read(premise)):
                return Judgement(1.0, 0.0)
            if best.entailed < _SURELY_ENTAILED:
                best = max(best, self.meaning.judge(premise, claim))
        return best

    def _judged(
        self,
        claim: str,
        closest: str,
        sources: Sequence[Source],
        covered: Coverage,
        judgement: Judgement,
    ) -> Verdict:
        score = self._score(claim, sources, covered.score, judgement.entailed)
        # The model also cries contradiction at unrelated or pieced-together premises.
        restated = coverage(read(claim), [read(closest)]).score
        is_restatement = restated >= max(_RESTATED * covered.score, _UNRELATED)
        is_short = sum(len(source.text) for source in sources) <= _SHORT_PASSAGE
        least = _CONTRADICTED if is_restatement else _SURELY_ENTAILED
        is_read_whole = is_short and not covered.missing
        if (is_restatement or is_read_whole) and judgement.contradicted >= least:
            return self._unsupported(score, ["the source seems to say otherwise"])
        # One new phrase in a short passage's words is an addition, unless the model thinks not.
        adds = sum(not claim.startswith(f"{words},") for words in covered.missing) == 1
        if is_restatement and is_short and adds and judgement.entailed < _DOUBTED:
            return self._unsupported(score, [_lacking(covered)])
        if score >= self._threshold:
            return Verdict(support="supported", score=score)
        problems = (_lacking(covered),)
        return Verdict(support="unsupported", score=score, problems=problems, open_to_appeal=True)

    def _score(
        self, claim: str, sources: Sequence[Source], covered: float, entailed: float
    ) -> float:
        """While the claim is in doubt, the model reads a long source's own run of sentences."""
        is_open = entailed < _SURELY_ENTAILED and covered >= _HOPELESS
        if is_open and (run := window(claim, sources)) and not self.meaning.obstacle(claim, run):
            entailed = self.meaning.judge(run, claim).entailed
        least = least_coverage(read(claim), [read(t) for source in sources for t in source.texts])
        return _combined_score(covered, least, entailed)

    def _calculated(self, wording: str, texts: Sequence[str], judgement: Judgement) -> Verdict:
        """The model can't add or compare, so it is asked only about words that the sources lack."""
        own = " ".join(w for w in wording.split() if w.strip(".,").lower() not in OPERATION_WORDS)
        covered = coverage(read(own), [read(text) for text in texts])
        if judgement.contradicted >= _SURELY_ENTAILED:
            return self._unsupported(covered.score, ["the source seems to say otherwise"])
        if covered.missing and judgement.entailed < _MAYBE_ENTAILED:
            return self._unsupported(covered.score, [_lacking(covered)])
        return Verdict(
            support="calculated", score=max(covered.score, judgement.entailed, self._threshold)
        )

    def _without_model(
        self, claim: str, texts: Sequence[str], covered: Coverage, found: Findings, obstacle: str
    ) -> Verdict:
        if doubts := found.oversights + found.doubts:
            return self._unsupported(covered.score, doubts)
        if covered.score < _UNRELATED and all(map(is_english, (claim, texts[0]))):
            return self._unsupported(covered.score, [_lacking(covered)])
        return Verdict(support="unchecked", score=covered.score, problems=(obstacle,))

    def _unsupported(
        self, score: float, problems: Sequence[str], *, is_final: bool = False
    ) -> Verdict:
        return Verdict(
            support="unsupported",
            score=score * self._threshold / (1 + len(problems)),
            problems=tuple(problems[:_MOST_PROBLEMS]),
            open_to_appeal=not is_final,
        )


def _combined_score(covered: float, least_covered: float, entailed: float) -> float:
    """A logistic regression. A claim that the model is sure of needs few of the source's words."""
    wording = _COVERAGE_WEIGHT * covered + _CLAUSE_WEIGHT * least_covered
    score = 1 / (1 + exp(-_BIAS - wording - _ENTAILMENT_WEIGHT * entailed))
    return max(score, entailed / 2) if entailed >= _BEYOND_DOUBT else score


def _lacking(covered: Coverage) -> str:
    lacking = ", ".join(f"“{words}”" for words in covered.missing[:_MOST_PROBLEMS])
    return f"the source has nothing on {lacking}" if lacking else "the source doesn't say this"


def verify_claim(claim: str, passages: Sequence[str], settings: Settings) -> Verdict:
    """The verdict on any claim, as if it cited all these passages."""
    texts = [passages] if isinstance(passages, str) else passages
    if not any(claim.strip() in text for text in texts):
        claim = _REFERENCE.sub("", claim)
    if not claim.strip():
        raise InputError("The claim is blank.", "Give the sentence to check.")
    return ClaimChecker(settings).check(claim.strip(), [Source(t) for t in texts])
