"""A table as Markdown, and as one HTML file with no script and nothing to fetch."""

from __future__ import annotations

import html
from collections.abc import Iterator

from synthyard_synthesis.documents.exports.markdown import escape, references_set_apart
from synthyard_synthesis.documents.exports.wording import in_context, one_line, whereabouts
from synthyard_synthesis.tables import wording
from synthyard_synthesis.tables.content import Row, TableContent

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { margin: 2rem auto; padding: 0 1rem; max-width: 90rem }
.grid { overflow-x: auto }
table { border-collapse: collapse }
th, td { padding: .4rem .7rem; border-bottom: 1px solid #8885; text-align: start }
th, td { vertical-align: top; min-width: 6rem }
thead th { border-bottom: 2px solid }
tbody th { font-weight: 500 }
small, .quiet { display: block; font-weight: 400; opacity: .7 }
a { text-decoration: none; font-size: .8em }
mark { font-size: .85em }
blockquote { margin: .2rem 0 .8rem }
li:target { background: #fc03 }
"""


def to_md(table: TableContent) -> bytes:
    headings = ["Document", *map(_md, table.columns)]
    lines = [headings, ["---"] * len(headings)]
    lines += [[_md(_label(row)), *_md_cells(table, row)] for row in table.rows]
    parts = [f"# {escape(table.title)}"]
    if table.partial:
        parts.append(f"> **Partial.** {escape(' '.join(table.partial_reasons))}")
    parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    parts.append(escape(f"{wording.summary(table)} {wording.LEGEND}"))
    asked = (f"- **{escape(name)}**: {escape(each)}" for name, each in table.questions.items())
    parts += ["## Columns", "\n".join(asked)]
    if table.citations:
        parts.append("## References")
    for number, each in table.citations.items():
        where = escape(", ".join([each.title, *whereabouts(each)]))
        parts.append(f"[{number}] {where}\n> {_md(in_context(each))}")
    return ("\n\n".join(parts) + "\n").encode()


def _label(row: Row) -> str:
    """Titles repeat, as "Lease agreement" does, so the id is given too."""
    return row.title if row.title == row.document_id else f"{row.title} ({row.document_id})"


def _md_cells(table: TableContent, row: Row) -> Iterator[str]:
    for name in table.columns:
        if (cell := row.cells.get(name)) is None:
            yield _md(wording.unread(row))
            continue
        cites = "".join(f"[{number}]" for number in cell.citations)
        mark = wording.mark(cell) and f"**[{_md(wording.mark(cell))}]**"
        yield " ".join(filter(None, [_md(wording.shown(cell)), cites, mark])) or wording.SILENT


def _md(text: str) -> str:
    # The word before it keeps `escape` from guarding against a block, which no cell can open.
    return escape("a " + references_set_apart(text))[2:].replace("|", "\\|")


def to_html(table: TableContent) -> bytes:
    asked = table.questions.items()
    headings = "".join(f'<th scope="col">{_titled(*each)}</th>' for each in asked)
    rows = "\n".join(
        f'<tr><th scope="row">{_titled(row.title, row.document_id)}</th>'
        f"{''.join(_html_cells(table, row))}</tr>"
        for row in table.rows
    )
    references = "\n".join(
        f'<li id="ref-{number}"><b>{_text(each.title)}</b>, {_text(", ".join(whereabouts(each)))}'
        f'<blockquote dir="auto">{_text(in_context(each))}</blockquote></li>'
        for number, each in table.citations.items()
    )
    partial = f"<p><mark>Partial.</mark> {_text(' '.join(table.partial_reasons))}</p>\n"
    return (
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_text(table.title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n"
        f'<h1 dir="auto">{_text(table.title)}</h1>\n{partial if table.partial else ""}'
        f'<div class="grid"><table>\n<thead><tr><th scope="col">Document</th>{headings}</tr>'
        f"</thead>\n<tbody>\n{rows}\n</tbody></table></div>\n"
        f'<p class="quiet">{_text(wording.summary(table))} {_text(wording.LEGEND)}</p>\n'
        f"<h2>References</h2>\n<ol>\n{references}\n</ol>\n</body>\n</html>\n"
    ).encode()


def _html_cells(table: TableContent, row: Row) -> Iterator[str]:
    for name in table.columns:
        if (cell := row.cells.get(name)) is None:
            yield f"<td><mark>{wording.unread(row)}</mark></td>"
            continue
        cites = "".join(
            f'<a href="#ref-{n}" title="{_text(table.citations[n].quote)}">[{n}]</a>'
            for n in cell.citations
        )
        mark = wording.mark(cell) and f"<mark>[{_text(wording.mark(cell))}]</mark>"
        content = " ".join(filter(None, [_text(wording.shown(cell)), cites, mark]))
        yield f'<td dir="auto">{content or wording.SILENT}</td>'


def _titled(title: str, note: str) -> str:
    return f"<bdi>{_text(title)}</bdi>" + (f"<small>{_text(note)}</small>" * (note != title))


def _text(text: str) -> str:
    return html.escape(one_line(text))
