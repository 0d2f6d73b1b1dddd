"""XLSX, placed by sheet and row."""

from __future__ import annotations

import datetime
import io
import re
import warnings
from functools import partial
from typing import Any

import openpyxl

from synthyard.corpus.readers.document import DocumentBuilder, ReadResult, usable_title
from synthyard.corpus.readers.package import PART_ERRORS, Package
from synthyard.corpus.readers.rows import add_rows
from synthyard.settings.reading import ReadingSettings
from synthyard.text.tables import Row

_FORMULA_WITHOUT_VALUE = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_LITERALS = re.compile(r'"[^"]*"|\\.')
_CURRENCY = re.compile(r"[€£¥₹₩₽]|(?<!\[)\$")


def read_xlsx(data: bytes, settings: ReadingSettings) -> ReadResult:
    package = Package(data, settings)
    # openpyxl warns of each feature that it would lose on saving, and nothing is saved here.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    book = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=True, keep_links=False
    )
    builder = DocumentBuilder()
    builder.title = usable_title(package.stated_title())
    for sheet in book.worksheets:
        place = f'sheet "{sheet.title}"'
        rows: list[Row] = []
        try:
            _collect_rows(sheet, rows)
        except (*PART_ERRORS, SyntaxError, IndexError):
            builder.warnings.append(f"{place} is broken after row {rows[-1][0] if rows else 0}")
        add_rows(builder, rows, partial("{}, row {}".format, place))
    if _has_formulas_without_values(package):
        builder.warnings.append(
            "some formulas have no stored result; open the file in a spreadsheet and save it"
        )
    return builder.result()


def _collect_rows(sheet: Any, rows: list[Row]) -> None:
    # Many programs state a wrong size, and openpyxl would stop at it.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), start=1):
        cells = [_show(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((number, cells))


def _show(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _show_number(value, cell.number_format or "")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(value).replace("_x000D_", "").strip()


def _show_number(number: float, number_format: str) -> str:
    """With its unit, and with the 15 digits that a spreadsheet keeps: 0.3, never 0.30000…04."""
    if "%" in _LITERALS.sub("", number_format):
        return f"{number * 100:.13g}%"
    digits = str(number) if isinstance(number, int) else f"{number:.15g}"
    if number_format and not number_format.strip("0"):
        return digits.zfill(len(number_format))
    currency = _CURRENCY.search(number_format)
    return f"{currency[0]}{digits}" if currency else digits


def _has_formulas_without_values(package: Package) -> bool:
    main = package.linked("", "officeDocument") or "xl/workbook.xml"
    parts = [link.part for link in package.links(main).values() if link.kind == "worksheet"]
    try:
        return any(_lacks_a_value(package.read(part)) for part in parts)
    except PART_ERRORS:
        return False


def _lacks_a_value(sheet: bytes) -> bool:
    for formula in _FORMULA_WITHOUT_VALUE.finditer(sheet):
        cell = sheet[sheet.rfind(b"<c ", 0, formula.start()) : formula.start()]
        # The empty text is a result too.
        if b't="str"' not in cell:
            return True
    return False
