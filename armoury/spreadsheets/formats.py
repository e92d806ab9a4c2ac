"""Name the file formats that are not read."""

import re
from collections.abc import Collection

from armoury.spreadsheets.rows import SpreadsheetError

_SIGNATURES = {
    "an XLS or DOC file, or a workbook with a password": rb"\xd0\xcf\x11\xe0",
    "a PDF": rb"%PDF-",
    "an ODS spreadsheet": rb"PK\x03\x04.{26}mimetype.{0,40}opendocument\.spreadsheet",
    "an OpenDocument file": rb"PK\x03\x04.{26}mimetype.{0,40}opendocument",
    "an RTF document": rb"\{\\rtf",
    "an SQLite database": rb"SQLite format 3\x00",
    "a compressed archive": rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh[1-9]1AY",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP",
}
_ARCHIVE_MEMBERS = {
    "word/document.xml": "a DOCX document",
    "xl/workbook.bin": "an XLSB workbook",
    "Index/Document.iwa": "a Numbers or Pages document",
    "content.xml": "an ODS spreadsheet or another OpenDocument file",
}
_TEXT_SIGNATURES = {
    "HTML": r"(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|table|div|meta)\b",
    "XML": r"<\?xml|<!--|<[a-z][\w:.-]*(?: [^<>]*)?>\s*<",
    "YAML": r"(?:(?:#[^\n]*|---|%YAML[^\n]*)\n\s*)*"
    r"(?:(?:- +)?[\w\"' .-]+:(?: [^\n]*)?\n\s*){2}(?:- |[\w\"' .-]+:\s|$)",
    "TOML": r"(?:#[^\n]*\n\s*)*\[\[?[\w.\" -]+\]\]?\n\s*[\w-]+ ?=",
    "program source code": r"(?:export default|(?:export )?(?:const|let|var|local) \w+[^\n=]*=) ?[\[{]",
}


def _create_unsupported_format_error(format_name: str) -> SpreadsheetError:
    return SpreadsheetError(
        f"This is {format_name}, which cannot be read. "
        "Save the table as XLSX, CSV or JSON, or copy its cells and paste them."
    )


def reject_unsupported_format(content: bytes) -> None:
    for format_name, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            raise _create_unsupported_format_error(format_name)


def reject_unsupported_archive(member_names: Collection[str]) -> None:
    for member_name, format_name in _ARCHIVE_MEMBERS.items():
        if member_name in member_names:
            raise _create_unsupported_format_error(format_name)
    if "[Content_Types].xml" not in member_names:
        raise _create_unsupported_format_error("a ZIP archive")


def reject_unsupported_text(text: str) -> None:
    start = text[:2000].strip() + "\n"
    for format_name, signature in _TEXT_SIGNATURES.items():
        if re.match(signature, start, re.IGNORECASE):
            raise _create_unsupported_format_error(format_name)
