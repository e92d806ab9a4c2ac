import json
import os
import subprocess
from contextlib import closing
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pytest

from tests.support.server import Server
from tests.support.stored_formats.make import DIRECTORY

pytestmark = pytest.mark.e2e

IMPORTS = """
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage as uploads
from gunfight_site.accounts.models import User
"""


def add_user_and_upload(server, name):
    server.run_python(
        f"{IMPORTS}User.objects.create_user('{name}'); uploads.delete('maps/1/a.png');"
        f"uploads.save('maps/1/a.png', ContentFile(b'{name}'))"
    )


def read_users_and_upload(server):
    return server.run_python(
        f"{IMPORTS}print(*User.objects.order_by('pk'), uploads.open('maps/1/a.png').read())"
    )


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue("postgres").url if request.param == "postgres" else ""


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    path = tmp_path_factory.mktemp("backups") / "backup.zip"
    with Server() as install:
        install.stop()
        add_user_and_upload(install, "ada")
        install.run_command("backup", path)
    return path


@pytest.fixture
def install():
    """A `Server` that is not started."""
    with closing(Server()) as install:
        yield install


def test_online_backup_restores_and_restore_is_reversible(database_url, tmp_path):
    with Server(env={"DATABASE_URL": database_url}) as server:
        add_user_and_upload(server, "ada")
        server.run_command("backup", tmp_path / "backup.zip")
        add_user_and_upload(server, "bob")
        server.stop()
        server.run_command("restore", tmp_path / "backup.zip")
        assert read_users_and_upload(server) == "ada b'ada'"
        server.run_command("restore", *server.data_dir.glob("backups/before-restore-*.zip"))
        assert read_users_and_upload(server) == "ada bob b'bob'"


def test_backup_replaces_an_unreadable_database(install, backup):
    install.data_dir.mkdir()
    (install.data_dir / "gunfight.sqlite3").write_bytes(b"ruined" * 1000)
    install.run_command("restore", backup)
    assert read_users_and_upload(install) == "ada b'ada'"
    [damaged_copy] = install.data_dir.glob("backups/damaged-*.sqlite3")
    assert damaged_copy.read_bytes() == b"ruined" * 1000
    with ZipFile(backup) as archive:
        assert (install.data_dir / "secret_key").read_bytes() == archive.read("secret_key")


@pytest.mark.parametrize(
    ("manifest_changes", "expected_error"),
    [
        ({"migrations": [["accounts", "9999_later"]]}, "newer Gunfight"),
        ({"format": 3}, "newer Gunfight"),
        ({"engine": "postgresql"}, "holds a postgresql database"),
        ({"migrations": []}, "holds no tables"),
        ({"format": "?"}, "damaged"),
    ],
)
def test_unusable_backup_changes_nothing(install, backup, tmp_path, manifest_changes, expected_error):
    with ZipFile(backup) as valid_archive, ZipFile(tmp_path / "bad.zip", "w") as invalid_archive:
        invalid_archive.writestr("database", valid_archive.read("database"))
        invalid_archive.writestr(
            "backup.json", json.dumps(json.loads(valid_archive.read("backup.json")) | manifest_changes)
        )
    assert expected_error in install.run_command("restore", tmp_path / "bad.zip", check=False).stderr
    assert sorted(path.name for path in install.data_dir.iterdir()) == ["secret_key", "tmp"]


def test_backup_never_overwrites_a_file(install, backup):
    install.run_command("restore", backup)
    assert "already exists" in install.run_command("backup", backup, check=False).stderr


def read_manifest(path):
    with ZipFile(path) as archive:
        return json.loads(archive.read("backup.json"))


def test_serve_backs_up_and_migrates_restored_format_1_backup(install):
    format_1_path = DIRECTORY / "format-1" / "sqlite-backup.zip"
    install.run_command("restore", format_1_path)
    install.start()
    [backup_path] = install.data_dir.glob("backups/before-upgrade-*.zip")
    assert str(backup_path) in install.output
    assert sorted(read_manifest(backup_path)["migrations"]) == sorted(
        read_manifest(format_1_path)["migrations"]
    )
    assert "Preparing the database" in install.output
    install.run_command("migrate", "--check")
    with ZipFile(backup_path) as archive:
        assert archive.getinfo("database").compress_type == ZIP_DEFLATED
        images = [info for info in archive.infolist() if info.filename.endswith(".webp")]
    assert {info.compress_type for info in images} == {ZIP_STORED}


def test_manifest_has_format_2(backup):
    assert read_manifest(backup)["format"] == 2


def test_backup_of_a_missing_or_empty_directory_is_rejected_and_creates_nothing(database_url):
    with closing(Server(env={"DATABASE_URL": database_url})) as install:
        assert (
            f"{install.data_dir} holds no Gunfight data" in install.run_command("backup", check=False).stderr
        )
        assert not install.data_dir.exists()
        install.data_dir.mkdir()
        assert install.run_command("backup", check=False).returncode == 1
        assert list(install.data_dir.iterdir()) == []


def test_backup_of_a_database_with_no_tables_is_rejected(database_url):
    with closing(Server(env={"DATABASE_URL": database_url})) as install:
        install.run_command("showmigrations")
        assert "holds no Gunfight data" in install.run_command("backup", check=False).stderr
        assert not (install.data_dir / "backups").exists()


@pytest.mark.parametrize(
    ("name", "content", "expected_error"),
    [
        ("database", b"", "holds no tables"),
        ("database", b"text" * 1000, "damaged"),
        ("uploads/../outside", b"", "damaged"),
    ],
    ids=["empty", "not-sqlite", "path-traversal"],
)
def test_backup_with_an_invalid_member_changes_nothing(
    install, backup, tmp_path, name, content, expected_error
):
    install.run_command("restore", backup)
    add_user_and_upload(install, "bob")
    with ZipFile(backup) as valid, ZipFile(tmp_path / "invalid.zip", "w") as invalid:
        members = {member: valid.read(member) for member in valid.namelist()} | {name: content}
        for member, data in members.items():
            invalid.writestr(member, data)
    assert expected_error in install.run_command("restore", tmp_path / "invalid.zip", check=False).stderr
    assert read_users_and_upload(install) == "ada bob b'bob'"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_progress_is_shown_on_a_terminal_only(install, backup):
    import termios

    assert install.run_command("restore", backup).stderr == ""
    controller, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with os.fdopen(controller, "rb", buffering=0) as output, os.fdopen(terminal, "wb") as stderr:
        subprocess.run([*install.command, "backup"], env=install.env, stderr=stderr, check=True)
        assert b"Saving the database" in output.read(4096)
