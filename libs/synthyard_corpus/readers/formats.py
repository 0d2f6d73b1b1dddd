"""Which reader a file gets: by its first bytes where they tell, else by its name."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import PurePosixPath

from synthyard_base.errors import InputError
from synthyard_base.settings.reading import ReadingSettings
from synthyard_base.text.decoding import detect_encoding
from synthyard_corpus.readers.document import (
    LOCKED,
    MEGABYTE,
    ReadResult,
    UnreadableFile,
    clean_title,
    shorten,
)
from synthyard_corpus.readers.options import ReadOptions

Reader = Callable[[bytes, ReadOptions], ReadResult]


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    function: str
    suffixes: tuple[str, ...]

    def load_reader(self) -> Reader:
        """Imported on first use, so that a folder of notes doesn't wait for a PDF library."""
        reader: Reader = getattr(import_module(f"{__package__}.{self.module}"), self.function)
        return reader


PDF = Format("PDF", "pdf.reader", "read_pdf", (".pdf",))
IMAGE = Format("image", "pdf.images", "read_image", (".png", ".jpg", ".jpeg", ".tif", ".tiff"))
DOCX = Format("DOCX", "word", "read_docx", (".docx", ".docm", ".dotx"))
PPTX = Format("PPTX", "slides", "read_pptx", (".pptx", ".pptm", ".ppsx", ".potx"))
XLSX = Format("XLSX", "sheets", "read_xlsx", (".xlsx", ".xlsm", ".xltx"))
ODF = Format("OpenDocument", "odf", "read_odf", (".odt", ".ods", ".odp", ".ott", ".ots", ".otp"))
DOC = Format("DOC", "old_office", "read_doc", (".doc",))
PPT = Format("PPT", "old_office", "read_ppt", (".ppt", ".pps"))
XLS = Format("XLS", "old_sheets", "read_xls", (".xls",))
RTF = Format("RTF", "rtf", "read_rtf", (".rtf",))
EML = Format("EML", "mail", "read_eml", (".eml",))
MSG = Format("MSG", "outlook", "read_msg", (".msg",))
EPUB = Format("EPUB", "epub", "read_epub", (".epub",))
HTML = Format("HTML", "html", "read_html", (".html", ".htm", ".xhtml"))
MARKDOWN = Format("Markdown", "markdown", "read_markdown", (".md", ".markdown", ".mdx"))
RST = Format("reStructuredText", "rst", "read_rst", (".rst",))
NOTEBOOK = Format("a notebook", "notebooks", "read_notebook", (".ipynb",))
SUBTITLES = Format("subtitles", "subtitles", "read_subtitles", (".vtt", ".srt"))
TEXT = Format("text", "plain", "read_text", (".txt", ".text", ".log", ""))
CSV = Format("CSV", "delimited", "read_csv", (".csv", ".tsv"))
JSONL = Format("JSONL", "jsonl", "read_jsonl", (".jsonl", ".ndjson", ".json"))
FORMATS = (
    *(PDF, IMAGE, DOCX, PPTX, XLSX, ODF, DOC, PPT, XLS, RTF, EML, MSG),
    *(EPUB, HTML, MARKDOWN, RST, NOTEBOOK, SUBTITLES, TEXT, CSV, JSONL),
)

_TEXT_FORMATS = (HTML, MARKDOWN, RST, SUBTITLES, TEXT, CSV, JSONL)
_SURE_ENCODING = 0.2
_BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}
_BY_FOLDER = {"word": DOCX, "ppt": PPTX, "xl": XLSX, "content.xml": ODF, "META-INF": EPUB}
_BY_STREAM = {"worddocument": DOC, "powerpoint document": PPT, "workbook": XLS, "book": XLS} | {
    "__properties_version1.0": MSG
}
_BY_MARK = {
    re.compile(rb"\s*%PDF-\d"): PDF,
    re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*"): IMAGE,
    re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf"): RTF,
}
_ADVICE = {
    (".pages", ".wps", ".wpd"): "save it as DOCX",
    (".xlsb", ".numbers"): "save it as XLSX",
    (".zip", ".gz", ".tgz", ".tar", ".7z", ".rar", ".bz2", ".xz"): "unpack it first",
    (".heic", ".gif", ".webp", ".bmp"): "save it as PNG or JPEG",
    (".mbox", ".pst", ".ost"): "save its messages as EML",
}
_COMPOUND_MARK = b"\xd0\xcf\x11\xe0"
_HTML_MARK = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|table|meta|head|body)", re.I)


def refusal(name: str, size: int, settings: ReadingSettings) -> str | None:
    """Why a file would be skipped, as far as its name and size tell."""
    if PurePosixPath(name).name.startswith(("~$", "._", ".~lock.")):
        return "not a document: a lock or metadata file that another program left"
    if (suffix := _suffix(name)) not in _BY_SUFFIX:
        advice = (fix for suffixes, fix in _ADVICE.items() if suffix in suffixes)
        return f"unknown file type {suffix}; {next(advice, 'save it as PDF, DOCX, XLSX or text')}"
    if size == 0:
        return "empty: it has 0 bytes"
    if size > settings.max_file_mb * MEGABYTE:
        return (
            f"too large: {size / MEGABYTE:,.1f} MB, where the limit is "
            f"{settings.max_file_mb:g} MB; split it or raise max_file_mb"
        )
    return None


def read_file(name: str, data: bytes, options: ReadOptions) -> ReadResult:
    """The file's documents, at least one and each with a title, or UnreadableFile."""
    if reason := refusal(name, len(data), options.settings):
        raise UnreadableFile(reason)
    file_format = _find_format(name, data)
    result = _read(file_format, data, options)
    if not result.documents:
        if result.warnings:
            raise UnreadableFile(f"no text could be read: {'; '.join(result.warnings)}")
        raise UnreadableFile("empty: it holds no text")
    stem = clean_title(PurePosixPath(name).stem)
    documents = [each if each.title else replace(each, title=stem) for each in result.documents]
    doubts = _encoding_doubts(data) if file_format in _TEXT_FORMATS else []
    return replace(result, documents=documents, warnings=result.warnings + doubts)


def _encoding_doubts(data: bytes) -> list[str]:
    """A file with few letters beyond ASCII gives little to go on: its è may be read as č."""
    encoding, confidence = detect_encoding(data)
    if confidence >= _SURE_ENCODING or encoding == "Windows-1252":
        return []
    return [
        f"its encoding was guessed as {encoding}; if letters or signs are wrong, save it as UTF-8"
    ]


def _read(file_format: Format, data: bytes, options: ReadOptions) -> ReadResult:
    read = file_format.load_reader()
    try:
        return read(data, options)
    except (UnreadableFile, MemoryError):
        raise
    except InputError as error:
        raise UnreadableFile(f"broken: {error.cause} {error.fix}".strip()) from None
    except Exception as error:
        # Parsers raise errors of every kind on damaged files, and one file mustn't end an ingest.
        detail = shorten(clean_title(str(error)) or type(error).__name__, 120)
        raise UnreadableFile(
            f"broken: it can't be read as {file_format.name} ({detail}); open it and save it again"
        ) from error


def _find_format(name: str, data: bytes) -> Format:
    suffix = _suffix(name)
    named = _BY_SUFFIX[suffix]
    if marked := next((each for mark, each in _BY_MARK.items() if mark.match(data)), None):
        return marked
    if data.startswith(_COMPOUND_MARK):
        return _compound_format(data, named)
    if data.startswith(b"PK\x03\x04"):
        return _packed_format(data, named)
    # Many programs export a web page or a tab-separated table under an Office name.
    if (not suffix or named in (DOC, XLS)) and _HTML_MARK.match(data):
        return HTML
    if named is XLS and not data.startswith((b"\x09", b"<")):
        return CSV
    return EML if named in (DOC, MSG) and b"MIME-Version:" in data[:10_000] else named


def _suffix(name: str) -> str:
    """A name such as 2401.12345v2 has a dot, but no type."""
    suffix = PurePosixPath(name).suffix.lower().strip()
    return "" if re.fullmatch(r"\.\d+(v\d+)?|.* .*", suffix) else suffix


def _compound_format(data: bytes, named: Format) -> Format:
    from synthyard_corpus.readers.ole import stream_names

    streams = stream_names(data)
    found = next((each for stream, each in _BY_STREAM.items() if stream in streams), None)
    if not found and "EncryptedPackage".encode("utf-16-le") in data:
        raise UnreadableFile(LOCKED)
    return found or named


def _packed_format(data: bytes, named: Format) -> Format:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            folders = {member.partition("/")[0] for member in archive.namelist()}
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return named
    if "encrypted-package" in folders:
        raise UnreadableFile(LOCKED)
    return next((each for folder, each in _BY_FOLDER.items() if folder in folders), named)
