"""collectstatic builds each bundle from its sources."""

import gzip

from django.contrib.staticfiles.storage import staticfiles_storage
from django.core.management import call_command

from gunfight_site import static_files


def test_bundle_is_hashed_compressed_and_rebuilt_when_a_source_changes(settings, tmp_path, monkeypatch):
    source_directory, output_directory = tmp_path / "source", tmp_path / "output"
    source_directory.mkdir()
    settings.STATICFILES_DIRS = [source_directory]
    settings.STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
    settings.STATIC_ROOT = output_directory
    settings.STORAGES = settings.STORAGES | {
        "staticfiles": {"BACKEND": "gunfight_site.static_files.StaticFilesStorage"}
    }
    monkeypatch.setattr(static_files, "BUNDLES", {"bundles/all.js": ["second.js", "first.js"]})
    (source_directory / "second.js").write_text("second();" * 100)
    hashed_names = set()
    for source in ("first();", "changed();"):
        (source_directory / "first.js").write_text(source)
        call_command("collectstatic", interactive=False, clear=True, verbosity=0)
        name = staticfiles_storage.stored_name("bundles/all.js")
        hashed_names.add(name)
        content = gzip.decompress((output_directory / f"{name}.gz").read_bytes()).decode()
        assert content.replace("\n", "") == "second();" * 100 + source
    assert len(hashed_names) == 2
