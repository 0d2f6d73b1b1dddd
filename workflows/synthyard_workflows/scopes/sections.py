"""Fitting sections that were written apart into one report: nothing twice, and within its words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from synthyard_agents.antecedents import leaning
from synthyard_agents.tools.length import count_words
from synthyard_base.text.tokens import search_terms
from synthyard_corpus.passage import Passage
from synthyard_synthesis.documents.checked import without_claims
from synthyard_synthesis.documents.content.layout import Block, Piece
from synthyard_synthesis.documents.exports.markdown import escape, write_blocks
from synthyard_synthesis.documents.parsing import parse_blocks

_SUBHEADING = 3
_LEFT_OUT = Piece(runs=(), support="uncited")


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence[Block]

    @classmethod
    def of(cls, heading: str, markdown: str) -> Section:
        """The text's own headings come to stand below the section's."""
        blocks = parse_blocks(markdown)
        if blocks and blocks[0].kind == "heading" and blocks[0].pieces[0].text == heading:
            blocks = blocks[1:]
        top = min((block.level for block in blocks if block.kind == "heading"), default=0)
        return cls(heading, [_demoted(block, _SUBHEADING - top) for block in blocks])

    @property
    def body(self) -> str:
        return write_blocks(self.blocks, numbers=None)

    @property
    def markdown(self) -> str:
        return f"## {escape(self.heading)}\n\n{self.body}"

    @property
    def cited(self) -> list[Piece]:
        """Its sentences and rows that cite something."""
        return [piece for block in self.blocks for piece in block.pieces if piece.fact_ids]

    @property
    def words(self) -> int:
        """With its line in the table of contents."""
        return 2 * (count_words(self.heading) + 1) + sum(map(_words, self.blocks))

    def without(self, is_unwanted: Callable[[Piece], bool]) -> Section:
        """Each sentence is asked about once, in order. What leans on one goes with it."""
        blocks = []
        for block in self.blocks:
            pieces: list[Piece] = []
            for piece in block.pieces:
                is_orphan = pieces[-1:] == [_LEFT_OUT] and leaning(piece.text)
                is_claim = bool(piece.fact_ids) and block.kind not in ("heading", "header")
                pieces.append(
                    _LEFT_OUT if is_orphan or (is_claim and is_unwanted(piece)) else piece
                )
            blocks.append(block.model_copy(update={"pieces": tuple(pieces)}))
        return replace(self, blocks=without_claims(blocks, [_LEFT_OUT]))


def without_repeats(sections: Sequence[Section], shown: Mapping[str, Passage]) -> list[Section]:
    """A passage that several sections cite stays in the one whose heading it fits best.

    A sentence that sets it beside a passage of its own section stays too, and so does a table.
    """
    homes: dict[str, tuple[float, int]] = {}
    for at, section in enumerate(sections):
        for fact_id in (each for piece in section.cited for each in piece.fact_ids):
            claim = _fit(section.heading, shown[fact_id]), -at
            homes[fact_id] = max(homes.get(fact_id, claim), claim)
    said: set[str] = set()

    def kept(at: int, section: Section) -> Section:
        def is_repeat(piece: Piece) -> bool:
            is_elsewhere = all(homes[each][1] != -at for each in piece.fact_ids)
            if (is_elsewhere and len(piece.cells) == 1) or wording(piece) in said:
                return True
            said.add(wording(piece))
            return False

        return section.without(is_repeat)

    return [kept(at, section) for at, section in enumerate(sections)]


def without_loose_ends(section: Section, shown: Mapping[str, Passage]) -> Section:
    """Without a quote that ends in a colon, unless what it announces comes next."""
    loose = set()
    for block, after in zip_longest(section.blocks, section.blocks[1:]):
        last = block.pieces[-1]
        leads_to_a_list = after and (after.marker or after.kind in ("code", "header"))
        if last.fact_ids and last.text.endswith((":", "：")) and not leads_to_a_list:
            next_ids = after.pieces[0].fact_ids if after else []
            own, following = shown.get(last.fact_ids[-1]), map(shown.get, next_ids)
            if own and not any(each and each.follows(own) for each in following):
                loose.add(last)
    return section.without(loose.__contains__)


def within_words(sections: Sequence[Section], most: int) -> list[Section]:
    """Each gets an equal share, and what the short ones leave goes to the long ones."""
    fitted = list(sections)
    by_length = sorted(range(len(sections)), key=lambda at: sections[at].words)
    for done, at in enumerate(by_length):
        fitted[at] = _cut(sections[at], most // (len(sections) - done))
        most -= fitted[at].words if fitted[at].cited else 0
    return fitted


def openings(sections: Iterable[Section]) -> Section:
    """The first sentence of each that can be moved, for a report that got no summary."""
    firsts = (next(filter(None, map(_opening, section.blocks)), None) for section in sections)
    items = [Block(kind="paragraph", pieces=(p,), level=1, marker="-") for p in firsts if p]
    return Section("", items)


def wording(piece: Piece) -> str:
    return " ".join(piece.text.casefold().split()).rstrip(".。")


def _opening(block: Block) -> Piece | None:
    first, *rest = block.pieces
    stands_alone = not any(leaning(piece.text) for piece in (first, *rest[:1]))
    return first if block.kind == "paragraph" and first.fact_ids and stands_alone else None


def _cut(section: Section, most: int) -> Section:
    """After a whole paragraph, unless not even the first one fits."""
    excess, blocks = section.words - most, list(section.blocks)
    while excess > 0 and blocks:
        last = blocks.pop()
        excess -= _words(last)
        if last.pieces[1:] and not replace(section, blocks=blocks).cited:
            blocks.append(last.model_copy(update={"pieces": last.pieces[:-1]}))
            excess += _words(blocks[-1])
    if len(blocks) == len(section.blocks):
        return replace(section, blocks=blocks)
    end = Block(kind="paragraph", pieces=(_LEFT_OUT,))
    return replace(section, blocks=without_claims([*blocks, end], [_LEFT_OUT]))


def _words(block: Block) -> int:
    """With its citations and its marker, so that the limit holds however a reader counts."""
    runs = [run for piece in block.pieces for run in piece.runs]
    text = " ".join(piece.text for piece in block.pieces)
    marks = sum(run.kind == "cite" for run in runs) + bool(block.level)
    return max(count_words(text), len(text.split())) + marks


def _fit(heading: str, passage: Passage) -> float:
    wanted = set(search_terms(heading))
    held = search_terms(f"{passage.title} {passage.heading or ''} {passage.quote}")
    return len(wanted.intersection(held)) / (len(wanted) or 1)


def _demoted(block: Block, levels: int) -> Block:
    is_heading = block.kind == "heading"
    return block.model_copy(update={"level": min(block.level + levels, 6)}) if is_heading else block
