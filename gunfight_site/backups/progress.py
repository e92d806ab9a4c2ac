"""Progress bars, shown only when standard error is a terminal."""

import shutil
from collections.abc import Collection, Iterable
from typing import IO, cast

from tqdm import tqdm


def track_files[T](files: Collection[T], description: str) -> Iterable[T]:
    return tqdm(files, description, unit=" files", leave=False, disable=None)


def copy_stream(source: IO[bytes], target: IO[bytes], description: str, size: int | None = None) -> None:
    with tqdm.wrapattr(source, "read", total=size, desc=description, leave=False, disable=None) as reader:
        shutil.copyfileobj(cast("IO[bytes]", reader), target)
