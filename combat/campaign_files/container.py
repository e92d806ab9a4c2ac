"""The ZIP container, whose manifest holds the format version and a digest of every other member."""

import hashlib
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec
from django.conf import settings

from combat.exceptions import UserError
from combat.maps.images import FULL_SIDE, SMALL_SIDE
from combat.maps.models import MAX_IMAGES, UNDO_DEPTH
from combat.rules.board import MAX_POINTS, MAX_SHAPES

KIND = "Gunfight campaign"
FORMAT = 2
MANIFEST = "manifest.json"
MEGABYTE = 2**20

# Export and import enforce the same limits, so no file is written that cannot be read.
MAX_BOARD_BYTES = MAX_SHAPES * MAX_POINTS * 64  # a point is three floats in JSON
MAX_RECORD_BYTES = (UNDO_DEPTH + 2) * MAX_BOARD_BYTES  # the largest is a map with its undo history
MAX_IMAGE_BYTES = 2 * (FULL_SIDE**2 + SMALL_SIDE**2)  # noise with alpha takes under 2 bytes a pixel
MAX_TEXT_BYTES = 4096 * MEGABYTE  # logs have no limit of their own; this is about a million entries
MAX_UNPACKED_BYTES = MAX_IMAGES * MAX_IMAGE_BYTES + MAX_TEXT_BYTES
MAX_MEMBERS = 200_000
MAX_FILE_BYTES = MAX_UNPACKED_BYTES + MAX_MEMBERS * 1024  # ZIP headers, and the form around an upload

# Past these allowances, unpacked sizes must be proportional to the file's, which excludes ZIP bombs.
RECORD_ALLOWANCE, MAX_RECORD_RATIO = 32 * MEGABYTE, 10
UNPACKED_ALLOWANCE, MAX_UNPACKED_RATIO = 500 * MEGABYTE, 200


class DamagedFileError(UserError):
    def __init__(self, reason: object) -> None:
        super().__init__(f"This file is damaged or has been edited: {str(reason)[:300].rstrip('.')}.")


class ManifestHeader(msgspec.Struct):
    """The manifest fields that every format version has."""

    kind: str
    format: int


class Manifest(ManifestHeader):
    sha256: dict[str, str]


class CampaignFileWriter:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.digests: dict[str, str] = {}

    def add_member(self, name: str, chunks: Iterable[bytes], *, compress: bool = False) -> None:
        info, digest = ZipInfo(name), hashlib.sha256()
        info.compress_type, info.compress_level = ZIP_DEFLATED if compress else ZIP_STORED, 3
        with self.archive.open(info, "w", force_zip64=True) as member:
            for chunk in chunks:
                digest.update(chunk)
                member.write(chunk)
        self.digests[name] = digest.hexdigest()

    def add_records(self, name: str, records: Iterable[Any]) -> None:
        with SpooledTemporaryFile(MEGABYTE, dir=str(settings.TEMPORARY_DIR)) as spool:
            sizes = (spool.write(msgspec.json.encode(record) + b"\n") for record in records)
            max_size = max(sizes, default=0)
            _validate_record_size(name, max_size, MAX_RECORD_BYTES)
            spool.seek(0)
            # Uncompressed, a record over the allowance cannot exceed `MAX_RECORD_RATIO`.
            self.add_member(
                name, iter(lambda: spool.read(MEGABYTE), b""), compress=max_size <= RECORD_ALLOWANCE
            )


@contextmanager
def open_writer(file: IO[bytes]) -> Iterator[CampaignFileWriter]:
    with ZipFile(file, "w") as archive:
        writer = CampaignFileWriter(archive)
        yield writer
        writer.add_member(MANIFEST, [msgspec.json.encode(Manifest(KIND, FORMAT, writer.digests))])
    _validate_total_size(archive.infolist(), file.tell())


class CampaignFileReader:
    """Validates sizes and digests on construction. Member names are never used as filesystem paths."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file_size = file.seek(0, io.SEEK_END)
        self.max_record_size = min(MAX_RECORD_BYTES, RECORD_ALLOWANCE + MAX_RECORD_RATIO * self.file_size)
        self.on_read: Callable[[int], None] = lambda byte_count: None
        try:
            self.archive = ZipFile(file)
        except (BadZipFile, NotImplementedError, ValueError, OSError) as error:
            raise UserError("This is not a campaign file, or it is truncated.") from error
        self.names = set(self.archive.namelist())
        self._validate_members()
        try:
            self.manifest = self._read_manifest()
            self._validate_digests(self.manifest)
        except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
            raise DamagedFileError(f"it cannot be unpacked ({error})") from error

    @property
    def unpacked_size(self) -> int:
        return sum(member.file_size for member in self.archive.infolist())

    def read_member(self, name: str) -> bytes:
        with self._open_member(name) as member:
            return self._track_read(name, member.read(self.max_record_size + 1))

    def iter_lines[T](self, name: str, line_type: type[T]) -> Iterator[T]:
        # ZipExtFile's own `readline` is written in Python, and reads 512 bytes at a time.
        with io.BufferedReader(self._open_member(name), 64 * 1024) as member:  # type: ignore[type-var]
            lines = iter(lambda: member.readline(self.max_record_size + 1), b"")
            for line_number, line in enumerate(lines, start=1):
                yield _decode_json(f"{name}, line {line_number}", self._track_read(name, line), line_type)

    def _track_read(self, name: str, content: bytes) -> bytes:
        _validate_record_size(name, len(content), self.max_record_size)
        self.on_read(len(content))
        return content

    def _open_member(self, name: str) -> IO[bytes]:
        if name not in self.names:
            raise DamagedFileError(f"{name} is missing")
        return self.archive.open(name)

    def _validate_members(self) -> None:
        members = self.archive.infolist()
        if MANIFEST not in self.names:
            raise UserError(
                "This is not a campaign file. Choose one made by “Export” in a campaign’s settings."
            )
        _validate_total_size(members, self.file_size)
        # `zipfile` does not bound the output of other methods, whatever size the archive declares.
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise DamagedFileError("a member uses an unsupported compression method")

    def _read_manifest(self) -> Manifest:
        text = self.read_member(MANIFEST)
        header = _decode_json(MANIFEST, text, ManifestHeader)
        if header.kind != KIND or header.format < 1:
            raise UserError("This is not a campaign file.")
        if header.format > FORMAT:
            raise UserError(
                f"This file is of format {header.format}, from a newer Gunfight; "
                f"this one reads up to format {FORMAT}. Upgrade it, then import the file again."
            )
        return _decode_json(MANIFEST, text, Manifest)

    def _validate_digests(self, manifest: Manifest) -> None:
        if unlisted := self.names - manifest.sha256.keys() - {MANIFEST}:
            raise DamagedFileError(f"{min(unlisted)} is not listed in {MANIFEST}")
        for name, expected in manifest.sha256.items():
            with self._open_member(name) as member:
                if hashlib.file_digest(member, "sha256").hexdigest() != expected:  # type: ignore[call-overload]
                    raise DamagedFileError(f"{name} does not match its SHA-256 digest")


def _validate_total_size(members: list[ZipInfo], file_size: int) -> None:
    max_size = min(MAX_UNPACKED_BYTES, UNPACKED_ALLOWANCE + MAX_UNPACKED_RATIO * file_size)
    if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > max_size:
        limits = f"{max_size // MEGABYTE:,} MB in {MAX_MEMBERS:,} members"
        raise UserError(f"This campaign is too large: unpacked, its file can be at most {limits}.")


def _validate_record_size(name: str, size: int, max_size: int) -> None:
    if size > max_size:
        raise UserError(f"This campaign is too large: a record in {name} exceeds {max_size // MEGABYTE} MB.")


def _decode_json[T](location: str, text: bytes, record_type: type[T]) -> T:
    # PostgreSQL cannot store this character. An escaped backslash before "u0000" is ordinary text.
    if b"\\u0000" in text and b"\\u0000" in text.replace(b"\\\\", b""):
        raise DamagedFileError(f"{location} contains a null character")
    try:
        return msgspec.json.decode(text, type=record_type)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedFileError(f"{location}: {error}") from error
