"""Bundling, hashing and compressing static files, without slowing every start."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.files.base import ContentFile
from django.core.management import call_command
from servestatic.storage import CompressedManifestStaticFilesStorage

# Pages load the htmx release in static/vendor, not django-htmx's copies.
IGNORE_PATTERNS = ["django_htmx"]

# HTTP/1.1 browsers open six connections, so a page with more than six files needs another round trip.
# Each bundle is the concatenation of its sources, in order.
_SITE_SCRIPTS = ["js/swaps.js", "js/requests.js", "js/pending.js", "js/app.js"]
_ENCOUNTER_SCRIPTS = [*_SITE_SCRIPTS, "js/live.js", "js/attention.js"]
BUNDLES = {
    "bundles/blocking.js": ["js/double-click.js", "js/early-submit.js"],
    "bundles/site.js": _SITE_SCRIPTS,
    "bundles/encounter.js": _ENCOUNTER_SCRIPTS,
    "bundles/encounter-with-panel.js": [*_ENCOUNTER_SCRIPTS, "js/panel.js"],
    "bundles/encounter.css": ["css/base.css", "css/sheet.css", "css/play.css"],
}


class StaticFilesStorage(CompressedManifestStaticFilesStorage):
    def post_process(self, paths: dict[str, Any], dry_run: bool = False, **options: Any) -> Iterator[Any]:
        if not dry_run:
            for name, source_names in BUNDLES.items():
                self._write_bundle(name, source_names)
            paths = paths | {name: (self, name) for name in BUNDLES}
        yield from super().post_process(paths, dry_run=dry_run, **options)

    def _write_bundle(self, name: str, source_names: list[str]) -> None:
        content = b"\n".join(Path(self.path(source_name)).read_bytes() for source_name in source_names)
        self.delete(name)  # `save` would otherwise choose another name.
        self.save(name, ContentFile(content))

    def compress_files(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        # Brotli takes seconds over the admin's files, and players never load them.
        return super().compress_files({path for path in paths if not path.startswith("admin/")})


def collect_if_changed() -> None:
    hash_path = Path(settings.DATA_DIR) / "static.sha256"
    source_hash = _hash_source_files()
    if not (
        hash_path.exists() and hash_path.read_text() == source_hash and Path(settings.STATIC_ROOT).is_dir()
    ):
        hash_path.unlink(missing_ok=True)  # An interrupted run must not match an earlier hash.
        call_command(
            "collectstatic", interactive=False, clear=True, ignore_patterns=IGNORE_PATTERNS, verbosity=0
        )
        hash_path.write_text(source_hash)


def _hash_source_files() -> str:
    sources = [
        Path(storage.path(name)) for finder in get_finders() for name, storage in finder.list(IGNORE_PATTERNS)
    ]
    listing = sorted((str(source), source.stat().st_mtime_ns) for source in sources)
    return hashlib.sha256(repr((listing, BUNDLES)).encode()).hexdigest()
