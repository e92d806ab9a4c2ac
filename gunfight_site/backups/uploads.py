"""Operations on the default storage, which need not be a file system."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from gunfight_site.disk import sync_path


def iter_names(directory: str = "") -> Iterator[str]:
    try:
        directories, files = default_storage.listdir(directory)
    except FileNotFoundError:  # Nothing has been uploaded yet.
        return
    yield from (directory + name for name in files)
    for name in directories:
        yield from iter_names(f"{directory}{name}/")


def has_content(name: str, expected: IO[bytes]) -> bool:
    with default_storage.open(name) as actual:
        return _hash_stream(actual) == _hash_stream(expected)


def write_file(name: str, content: IO[bytes]) -> None:
    """Store `content` durably as `name`, replacing any existing file."""
    default_storage.delete(name)
    default_storage.save(name, File(content))
    if isinstance(default_storage, FileSystemStorage):
        root = Path(default_storage.location)
        for path in (Path(name), *Path(name).parents):
            sync_path(root / path)


def _hash_stream(stream: IO[bytes]) -> bytes:
    digest = hashlib.sha256()
    while chunk := stream.read(File.DEFAULT_CHUNK_SIZE):
        digest.update(chunk)
    return digest.digest()
