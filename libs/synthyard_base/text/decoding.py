"""Bytes to text, whichever program and system saved them."""

from __future__ import annotations

import re
import unicodedata

from synthyard_base.errors import InputError

# A file is far more often mistaken for one of these than written in it.
_RARE_ENCODINGS = (
    *("utf-7", "hz", "cp720", "cp1006", "hp-roman8", "cp737", "cp775", "cp852", "cp855", "cp856"),
    *("cp857", "cp860", "cp861", "cp862", "cp863", "cp864", "cp865", "cp869"),
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")
# Windows' € and £ beside a figure. The detector would take them for letters of another language.
_CURRENCY_SIGN = re.compile(rb"(?<![\x80-\xffA-Za-z])[\x80\xa3](?![\x80-\xffA-Za-z\0])")
_LINE_ENDING = re.compile(r"\r\r?\n|[\r\x85]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff\ud800-\udfff]")


class NotTextError(InputError):
    """The bytes are text in no known encoding."""


def decode(data: bytes, *, keep_spaces: bool = False) -> str:
    """The clean text of a file."""
    encoding, _ = detect_encoding(data)
    if encoding is None:
        raise NotTextError("The file holds binary data, not text.", "Save it as UTF-8 text.")
    return clean_text(data.decode(encoding, "replace"), keep_spaces=keep_spaces)


def detect_encoding(data: bytes) -> tuple[str | None, float]:
    """The likeliest encoding, or None for binary data, and the confidence in it from 0 to 1."""
    import chardet

    found = chardet.detect(
        _CURRENCY_SIGN.sub(b"$", re.sub(_COLOUR_CODE.pattern.encode(), b"", data)),
        # Without this, UTF-8 that first shows late in a file would be garbled.
        max_bytes=len(data) or 1,
        prefer_superset=True,
        exclude_encodings=_RARE_ENCODINGS,
    )
    return found["encoding"], found["confidence"]


def clean_text(text: str, *, keep_spaces: bool = False) -> str:
    """One kind of line ending, composed accents, and nothing that a store or terminal refuses."""
    if not text.isprintable():
        text = _UNPRINTABLE.sub("", _LINE_ENDING.sub("\n", _COLOUR_CODE.sub("", text)))
    return unicodedata.normalize("NFC", text if keep_spaces else plain_spaces(text))


def plain_spaces(text: str) -> str:
    """No-break spaces as usual ones. Offsets stay as they are."""
    return text.replace("\xa0", " ")


def without_fence(text: str) -> str:
    """Data that was copied from a chat with its Markdown fence. Line numbers stay as they are."""
    lines = text.rstrip().split("\n") if text.lstrip().startswith("```") else []
    if not lines or lines[-1].strip() != "```":
        return text
    return re.sub(r"```.*", "", "\n".join(lines[:-1]), count=1)
