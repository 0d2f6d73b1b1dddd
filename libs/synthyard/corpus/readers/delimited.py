"""CSV and TSV, placed by row."""

from __future__ import annotations

from synthyard.corpus.readers.document import DocumentBuilder, ReadResult
from synthyard.corpus.readers.rows import add_rows
from synthyard.settings.reading import ReadingSettings
from synthyard.text.decoding import decode, without_fence
from synthyard.text.tables import read_rows


def read_csv(data: bytes, settings: ReadingSettings) -> ReadResult:
    builder = DocumentBuilder()
    add_rows(builder, read_rows(without_fence(decode(data))), lambda number: f"row {number}")
    return builder.result()
