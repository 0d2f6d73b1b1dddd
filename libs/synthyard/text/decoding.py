"""Bytes to text, whichever program and system saved them."""

from __future__ import annotations

import codecs
import re
import unicodedata

from synthyard.errors import InputError

# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE_BYTES = 65_536
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_LINE_ENDING = re.compile(r"\r+\n|[\r\x85]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff\ud800-\udfff]")


class NotTextError(InputError):
    """The bytes are text in no known encoding."""


def decode(data: bytes, *, declared: str | None = None) -> str:
    """The clean text of a file. `declared` is the encoding that the file claims, if any."""
    return clean_text(_decode(data, declared))


def clean_text(text: str) -> str:
    """One kind of line ending, composed accents, and nothing that a store or terminal refuses."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", _LINE_ENDING.sub("\n", text)))


def _decode(data: bytes, declared: str | None) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if wide := _unmarked_wide_encoding(data[:_SAMPLE_BYTES]):
        return data.decode(wide, "replace")
    sample = data[:_SAMPLE_BYTES].rstrip(b"\0")
    if len(_CONTROL_BYTES.findall(sample)) > max(1, len(sample) // 50):
        raise NotTextError("The file holds binary data, not text.", "Save it as UTF-8 text.")
    if b"\x1b$B" in sample and data.isascii():
        return data.decode("iso2022_jp_ext", "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        from synthyard.text.code_pages import decode_legacy

        return decode_legacy(data, declared)


def _unmarked_wide_encoding(sample: bytes) -> str | None:
    """Spaces, digits and line ends put zeros on one side of UTF-16 and UTF-32, in any script."""
    if b"\0" not in sample.strip(b"\0"):
        return None
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(sample)
        except UnicodeDecodeError:
            continue
        plain = sum(character.isascii() for character in text)
        swapped = sum(ord(character) % 256 == 0 for character in text)
        if plain > max(2 * swapped, len(text) // 100) and "".join(text.split()).isprintable():
            return encoding
    return None
