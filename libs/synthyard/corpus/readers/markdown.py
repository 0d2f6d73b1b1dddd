"""Markdown without its marks, placed by section."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt

from synthyard.corpus.readers.document import DocumentBuilder, ReadResult
from synthyard.corpus.readers.html_blocks import add_blocks, parse_html
from synthyard.settings.reading import ReadingSettings
from synthyard.text.decoding import decode

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(\w[\w-]* ?[:=].*?)\n\1[ \t]*(?:\n|\Z)", re.S)
_TITLE = re.compile(r"""^title ?[:=][ \t]*["']?(.*?)["']?[ \t]*$""", re.M | re.I)


def read_markdown(data: bytes, settings: ReadingSettings) -> ReadResult:
    text = decode(data)
    builder = DocumentBuilder()
    if front_matter := _FRONT_MATTER.match(text):
        title = _TITLE.search(front_matter[2])
        builder.title = title[1] if title else ""
        text = text[front_matter.end() :]
    # By way of HTML, since Markdown may hold any amount of it.
    rendered = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").render(text)
    add_blocks(builder, parse_html(rendered))
    return builder.result()
