"""Keeping a question about one name from getting facts about another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import regex

from synthyard_agents import Passage, is_english, is_mentioned, names_in, terms_in
from synthyard_extractive import forms
from synthyard_extractive.finds import Find, coverage, text_of
from synthyard_extractive.question import Question

# Of a long or broad question, a name with less than this share is a detail.
_DETAIL_SHARE = 0.25
# A name in this many passages, such as that of the company whose handbook it is, goes unsaid.
_WIDESPREAD = 12
_STEM_LETTERS = 5
# Small words of German.
_CAPITALISES_NOUNS = regex.compile(
    r"(?i)\b(?:der|das|dem|und|ist|wie|wer|wo|wann|warum|welche\w*|wurden?)\b"
)


class Mentions:
    """The names in a question, and where the finds mention them."""

    def __init__(
        self, question: Question, finds: Sequence[Find], shown: Mapping[str, Passage]
    ) -> None:
        self._question = question
        self._shown = shown
        self._texts = [text_of(find, shown) for find in finds]
        self.is_english = is_english(question.text, " ".join(self._texts[:3]))
        self.names = [n for n in names_in(question.text) if terms_in(n) & question.weights.keys()]
        # "(MMA)" only abbreviates the words before it.
        asked = [name for name in self.names if f"({name})" not in question.text]
        self.missing = [name for name in asked if not self._is_known(name)]

    def lacks_its_subject(self) -> bool:
        """Whether a name that no find mentions is what the question is about."""
        text = self._question.text
        if not self.is_english and _CAPITALISES_NOUNS.search(text):
            return bool(self.names) and self.missing == self.names
        return not all(self._is_detail(name) or self._is_setting(name) for name in self.missing)

    def on_the_right_names(self, finds: Sequence[Find]) -> list[Find]:
        """In a chain, the later finds rightly have other names."""
        text = self._question.text
        if not self.is_english or forms.has_hops(text) or forms.is_long(text):
            return list(finds)
        return [find for find in finds if self._is_on_names(find, finds)]

    def _is_on_names(self, find: Find, finds: Sequence[Find]) -> bool:
        document = self._shown[find["fact_ids"][0]].document_id
        own = text_of(find, self._shown)
        known = [name for name in self.names if name not in self.missing]
        unsaid = [name for name in known if not is_mentioned(name, [own])]
        if len(unsaid) < len(known) or not known:
            return True
        # "PEP 7" in place of "PEP 8".
        if any(terms_in(name) & terms_in(other) for name in unsaid for other in names_in(own)):
            return any(find.get("via") in other["fact_ids"] for other in finds) and len(known) > 1
        siblings = [f for f in finds if self._shown[f["fact_ids"][0]].document_id == document]
        around = [text_of(sibling, self._shown) for sibling in siblings]
        is_linked = bool(find.get("via"))
        return is_linked or any(self._is_widespread(n) or is_mentioned(n, around) for n in unsaid)

    def _is_known(self, name: str) -> bool:
        if is_mentioned(name, self._texts) or (" " not in name and self._is_widespread(name)):
            return True
        if self.is_english or any(map(str.isdigit, name)):
            return False
        # Other languages inflect and join words in ways that the stemmer doesn't undo.
        held = " ".join(terms_in(" ".join(self._texts)))
        return all(term[: max(_STEM_LETTERS, len(term) - 3)] in held for term in terms_in(name))

    def _is_widespread(self, name: str) -> bool:
        counts = (self._question.frequencies.get(term, 0) for term in terms_in(name))
        return min(counts) >= _WIDESPREAD and not any(map(str.isdigit, name))

    def _is_detail(self, name: str) -> bool:
        text = self._question.text
        has_other_names = len(self.missing) < len(self.names)
        is_roomy = forms.is_survey(text) or (forms.is_long(text) and has_other_names)
        is_small = coverage(self._question.weights, terms_in(name)) < _DETAIL_SHARE
        return is_small and (is_roomy or (forms.has_hops(text) and has_other_names))

    def _is_setting(self, name: str) -> bool:
        """As in "Does cold harm batteries in Norway?", which a passage with no name bears on."""
        text = self._question.text
        is_place = regex.search(rf"\b(?:in|at) (?:the )?{regex.escape(name)}\W*$", text)
        asks_whether = regex.match(r"(?i)\W*(?:do|does|is|are|can|will|would|should)\b", text)
        others = names_in(self._texts[0].partition("\n")[2]) if self._texts else []
        is_general = all(terms_in(other) <= terms_in(text) for other in others)
        return bool(is_place and asks_whether and is_general)
