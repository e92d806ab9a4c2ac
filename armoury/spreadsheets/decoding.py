"""Decode a text file, in a default or a selected encoding."""

import codecs

from armoury.spreadsheets.rows import SpreadsheetError

ENCODINGS = {  # codec → label
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac Roman)",
    "cp850": "Western European (DOS 850)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (EUC-KR)",
    "utf-16-le": "Unicode (UTF-16 LE)",
    "utf-16-be": "Unicode (UTF-16 BE)",
}


def decode_text(content: bytes, encoding: str = "") -> tuple[str, str]:
    """Return the text with `\\n` line endings, and its encoding unless that is certain."""
    from bs4.dammit import UnicodeDammit  # deferred to reduce startup time

    if encoding and encoding not in ENCODINGS:
        raise SpreadsheetError(f"“{encoding}” is not an encoding. Use one of: {', '.join(ENCODINGS)}.")
    if encoding:
        text = content.decode(encoding, errors="replace")  # U+FFFD is an error in its row
    else:
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])  # after any byte-order mark
        text = decoded.unicode_markup or ""
        codec = codecs.lookup(decoded.original_encoding or "utf-8").name
        encoding = "" if codec.startswith("utf") and not decoded.contains_replacement_characters else codec
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", ""), encoding
