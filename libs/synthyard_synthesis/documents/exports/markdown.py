"""A document as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import regex

from synthyard_synthesis.documents.content.document import Content
from synthyard_synthesis.documents.content.layout import Block, Piece, Run, grouped, in_list
from synthyard_synthesis.documents.exports import wording

# The reference number of each fact id. None keeps the fact ids, and shows no verdicts.
Numbers: TypeAlias = Mapping[str, str] | None

_MARKUP = re.compile(
    r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w+;)|\{(?=[{%])"
    r"|\$(?=\$)|\$(?=[^\s$][^$]*(?<=\S)\$(?!\d))|\$(?=[^\s$\d]\$)"
)
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>=|~]|[+-](?:[ -]|$)))")
# A source's own "[3]" must not be taken for one of this document's references. An index, or a
# list in code such as "x = [1, 2]", is none.
_FOREIGN_REFERENCE = re.compile(
    r"(?<![=(+*\[])(?<![=+*] )(?<!\b\w)\[((?!0)\d{1,3}(?:[,–-] ?\d{1,3})*)\]"
)


def to_markdown(document: Content) -> str:
    parts = [f"# {escape(document.title)}"]
    if document.partial:
        parts.append(f"> **Partial.** {escape(wording.partial_notice(document))}".rstrip())
    if document.contents:
        parts += [f"## {wording.CONTENTS}", "\n".join(_contents(document))]
    parts.append(write_blocks(document.layout, wording.reference_numbers(document)))
    if document.disagreements:
        parts += [f"## {wording.DISAGREEMENTS}", "\n".join(_disagreements(document))]
    if document.citations:
        parts += [f"## {wording.REFERENCES}", *_references(document)]
    gaps = "\n".join(f"- {escape(gap)}" for gap in document.gaps)
    parts += [f"## {wording.GAPS}", gaps or wording.NO_GAPS]
    parts += [f"## {wording.SUPPORT}", escape(wording.support_summary(document))]
    return "\n\n".join(part for part in parts if part) + "\n"


def write_blocks(blocks: Sequence[Block], numbers: Numbers) -> str:
    return "\n\n".join("\n".join(_lines(group, numbers)) for group in grouped(blocks))


def _contents(document: Content) -> Iterator[str]:
    """With links to the anchors that GitHub and most editors give headings."""
    for number, heading in enumerate(document.contents, 1):
        anchor = regex.sub(r"[^\w -]", "", wording.one_line(heading).lower()).replace(" ", "-")
        yield f"{number}. [{escape(heading)}](#{anchor})"


def _lines(group: Sequence[Block], numbers: Numbers) -> Iterator[str]:
    block = group[0]
    if in_list(block):
        yield from _list_lines(group, numbers)
    elif block.kind in ("header", "row"):
        rows = [_row(row.pieces[0], numbers) for row in group]
        yield from (rows[0], "|" + " --- |" * len(block.pieces[0].cells), *rows[1:])
    elif block.kind == "code":
        yield from _code_lines(block.pieces[0], numbers)
    elif block.kind == "heading":
        yield f"{'#' * max(block.level, 2)} {_paragraph(block, numbers)}"
    else:
        yield _paragraph(block, numbers)


def _list_lines(items: Sequence[Block], numbers: Numbers) -> Iterator[str]:
    widths: list[int] = []
    for item in items:
        if item.marker or not widths:
            marker = item.marker or "-"
            widths = [*widths[: item.level - 1], len(marker) + 1]
            yield f"{' ' * sum(widths[:-1])}{marker} {_paragraph(item, numbers)}"
        else:
            yield f"\n{' ' * sum(widths[: item.level])}{_paragraph(item, numbers)}"


def _code_lines(piece: Piece, numbers: Numbers) -> Iterator[str]:
    code = wording.printable(piece.runs[0].text)
    fence = "`" * max(3, _longest_backticks(code) + 1)
    marks = _inline(piece.runs[1:], numbers)
    if numbers is None:
        yield from (fence, code + marks, fence)
        return
    yield from (fence, code, fence)
    if note := (marks + _verdict(piece, numbers)).strip():
        yield f"\n{note}"


def _row(piece: Piece, numbers: Numbers) -> str:
    cells = [_inline(cell, numbers) for cell in piece.cells]
    cells[-1] += _verdict(piece, numbers)
    return "| " + " | ".join(cell.strip().replace("|", "\\|") for cell in cells) + " |"


def _paragraph(block: Block, numbers: Numbers) -> str:
    text = ""
    for piece in block.pieces:
        written = _inline(piece.runs, numbers)
        ends_with_mark = piece.marked or (piece.runs and piece.runs[-1].kind == "cite")
        space = " " if ends_with_mark or written.endswith(" ") else ""
        text += written.strip() + _verdict(piece, numbers) + space
    return ("> " if block.quoted else "") + _not_a_block(text.strip())


def _verdict(piece: Piece, numbers: Numbers) -> str:
    if numbers is None or not piece.marked:
        return ""
    return f" **[{escape(wording.mark(piece))}]**"


def _inline(runs: Sequence[Run], numbers: Numbers) -> str:
    text, after_mark = "", False
    for run in runs:
        if run.kind == "cite":
            number = run.text if numbers is None else numbers[run.text]
            text = f"{text.rstrip()}{'' if after_mark else ' '}[{number}]"
        else:
            written = _styled(run, numbers)
            # "[1](…)" would be a link, and "[1]: …" at the start of a line would define one.
            is_markup = after_mark and written.startswith(("(", ":"))
            text += f"\\{written}" if is_markup else written
        after_mark = run.kind == "cite"
    return text


def _styled(run: Run, numbers: Numbers) -> str:
    text = wording.printable(run.text).replace("\n", " ")
    if run.kind == "code" and not re.search(r"[`<\[]", text):
        return f"`{text}`"
    text = _escaped(text if numbers is None or run.kind == "code" else references_set_apart(text))
    stars = "*" * (2 * run.bold + run.italic)
    core = text.strip()
    return text.replace(core, f"{stars}{core}{stars}", 1) if stars and core else text


def _disagreements(document: Content) -> Iterator[str]:
    for disagreement in document.disagreements:
        positions = "; ".join(
            f"{escape(document.citations[p.citation].title)} gives {escape(p.value)} [{p.citation}]"
            for p in disagreement.positions
        )
        yield f"- “{escape(disagreement.sentence)}” The sources differ: {positions}."


def _references(document: Content) -> Iterator[str]:
    for number, citation in document.citations.items():
        title = wording.one_line(citation.title)
        where = _escaped(", ".join([title, *wording.whereabouts(citation)]))
        quote = references_set_apart(wording.in_context(citation))
        yield f"[{number}] {where}\n> {escape(quote)}"


def references_set_apart(text: str) -> str:
    return _FOREIGN_REFERENCE.sub(r"⟦\1⟧", text)


def escape(text: str) -> str:
    """One line of Markdown that reads as exactly this text."""
    return _not_a_block(_escaped(wording.one_line(text)))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text).replace("<", "&lt;")


def _not_a_block(text: str) -> str:
    return _BLOCK_START.sub(r"\g<0>\\", text, count=1)


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
