"""Real processes that compete for one install's data, are killed, or run out of disk space."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest

from tests.support.server import MANAGE, Server, find_free_port

pytestmark = [pytest.mark.e2e, pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")]

SIGNAL_AT = [sys.executable, "-m", "tests.e2e.hosting.signal_at"]
IMPORTS = """
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage as storage
from gunfight_site.accounts.models import User
"""


def write_data(install, version):
    """Replace the users, uploads and secret key with values that depend on `version`."""
    install.run_python(f"""{IMPORTS}
User.objects.all().delete()
User.objects.create_user("{version}")
for name in storage.listdir("maps")[1] if storage.exists("maps") else []:
    storage.delete("maps/" + name)
for name in ("common", "{version}-1", "{version}-2"):
    storage.save("maps/" + name, ContentFile(b"{version}"))
settings.SECRET_KEY_FILE.write_text("{version}")""")


def read_data(install):
    return json.loads(
        install.run_python(f"""{IMPORTS}
import json
uploads = {{name: storage.open("maps/" + name).read().decode() for name in storage.listdir("maps")[1]}}
print(json.dumps([[user.username for user in User.objects.all()], uploads, settings.SECRET_KEY]))""")
    )


def build_expected_data(version):
    return [[version], dict.fromkeys(["common", f"{version}-1", f"{version}-2"], version), version]


def prepare_restore(install, backup_path):
    """Give `install` the "old" data, and write a backup of the "new" data."""
    install.run_command("migrate")
    write_data(install, "new")
    install.run_command("backup", backup_path)
    write_data(install, "old")


def list_temporary_files(install):
    patterns = ("tmp/*", "restore-in-progress", "**/*.partial")
    return [path for pattern in patterns for path in install.data_dir.glob(pattern)]


def run_until_killed(install, pattern, *args, count=1):
    command = [*SIGNAL_AT, "SIGKILL", pattern, str(count), *map(str, args)]
    assert subprocess.run(command, env=install.env, timeout=120).returncode == -signal.SIGKILL


@contextmanager
def suspend_command(install, pattern, *args):
    """Run a command up to `pattern`. On exit, resume it and assert that it succeeds."""
    with subprocess.Popen([*SIGNAL_AT, "SIGSTOP", pattern, "1", *map(str, args)], env=install.env) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        try:
            yield
        finally:
            process.send_signal(signal.SIGCONT)
    assert process.returncode == 0


@pytest.fixture(scope="module")
def sqlite_template(tmp_path_factory):
    backup_path = tmp_path_factory.mktemp("backups") / "new.zip"
    with Server() as template:
        template.stop()
        prepare_restore(template, backup_path)
        yield template.data_dir, backup_path


@pytest.fixture
def backup_path(sqlite_template):
    return sqlite_template[1]


@pytest.fixture
def install(sqlite_template):
    """A stopped SQLite server with the "old" data."""
    with closing(Server()) as install:
        shutil.copytree(sqlite_template[0], install.data_dir)
        yield install


def test_second_server_is_rejected_until_the_first_is_killed(install):
    install.start()
    result = install.run_command("serve", "--port", find_free_port(), check=False)
    assert result.returncode == 1
    assert f"already running at {install.url}/" in result.stderr
    with closing(Server(env={"DATABASE_URL": f"sqlite:///{install.data_dir}/gunfight.sqlite3"})) as other:
        assert install.url in other.run_command("serve", "--port", other.port, check=False).stderr
    install.kill()
    install.start()


def test_restore_is_rejected_while_server_runs(install, backup_path):
    install.start()
    assert f"the server at {install.url}/" in install.run_command("restore", backup_path, check=False).stderr
    assert read_data(install) == build_expected_data("old")


def test_commands_are_rejected_during_a_restore(install, backup_path):
    with suspend_command(install, "open .*uploads/maps/new-2", "restore", backup_path):
        for args in (["serve", "--port", install.port], ["backup"]):
            assert "restore of this data is in progress" in install.run_command(*args, check=False).stderr
        assert "in use" in install.run_command("restore", backup_path, check=False).stderr
    assert read_data(install) == build_expected_data("new")


def test_postgres_excludes_restore_and_servers_across_data_directories(postgres, tmp_path):
    env, backup_path = {"DATABASE_URL": postgres.url}, tmp_path / "backup.zip"
    with Server(env=env) as server, closing(Server(env=env)) as other:
        server.run_command("backup", backup_path)
        assert "is in use by a server" in other.run_command("restore", backup_path, check=False).stderr

        postgres.stop()
        postgres.start()
        with psycopg.connect(postgres.url, autocommit=True) as database:
            deadline = time.monotonic() + 30
            while not database.execute("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'").fetchall():
                assert time.monotonic() < deadline
                time.sleep(0.05)
        assert "is in use by a server" in other.run_command("restore", backup_path, check=False).stderr

        server.kill()
        with suspend_command(other, "subprocess.Popen psql", "restore", backup_path):
            result = server.run_command("serve", "--port", server.port, check=False)
            assert "restore of this data is in progress" in result.stderr
        server.start()


def test_postgres_servers_share_a_data_directory_and_its_temporary_files(postgres):
    with Server(env={"DATABASE_URL": postgres.url}) as first:
        upload_path = first.data_dir / "tmp" / "upload"
        upload_path.touch()
        with Server(env=first.env, prepared=False):
            assert upload_path.exists()


@pytest.mark.parametrize(
    ("pattern", "expected_version"),
    [
        ("os.rename .*gunfight-.*partial", "old"),
        ("os.rename .*journal", "old"),
        ("open .*uploads/maps/new-2", "old"),
        ("sqlite3.connect .*restore-in-progress/database", "old"),
        ("os.remove .*restore-in-progress/database$", "new"),
        ("os.chmod .*uploads/maps/common", "new"),
        ("os.rename .*secret_key", "new"),
        ("shutil.rmtree .*restore-in-progress", "new"),
    ],
)
def test_killed_restore_leaves_the_old_data_or_the_new(install, backup_path, pattern, expected_version):
    run_until_killed(install, pattern, "restore", backup_path)
    assert read_data(install) == build_expected_data(expected_version)
    install.start()
    assert list_temporary_files(install) == []


def test_killed_recovery_is_repeated(install, backup_path):
    run_until_killed(install, "os.remove .*uploads/maps/old-1", "restore", backup_path)
    run_until_killed(install, "open .*uploads/maps/common", "serve", "--port", install.port)
    assert read_data(install) == build_expected_data("new")


def test_killed_restore_on_postgres_with_remote_storage(postgres, tmp_path):
    storage = {
        "BACKEND": "tests.support.remote_storage.RemoteStorage",
        "OPTIONS": {"location": str(tmp_path / "s")},
    }
    with closing(
        Server(env={"DATABASE_URL": postgres.url, "GUNFIGHT_STORAGE": json.dumps(storage)})
    ) as install:
        prepare_restore(install, tmp_path / "new.zip")
        # psql waits for this table lock, so it is running when the restore is killed.
        with psycopg.connect(postgres.url) as blocker:
            blocker.execute("LOCK TABLE django_session IN ACCESS SHARE MODE")
            with subprocess.Popen([*MANAGE, "restore", tmp_path / "new.zip"], env=install.env) as process:
                while not blocker.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchall():
                    assert process.poll() is None
                    time.sleep(0.05)
                process.kill()
        assert read_data(install) == build_expected_data("old")
        run_until_killed(install, "os.remove .*maps/old-2", "restore", tmp_path / "new.zip")
        assert read_data(install) == build_expected_data("new")


@pytest.mark.parametrize("is_named", [False, True])
def test_next_start_deletes_the_files_of_a_killed_backup_and_upload(install, tmp_path, is_named):
    run_until_killed(install, "open .*uploads/maps", "backup", *[tmp_path / "named.zip"] * is_named)
    directory = tmp_path if is_named else install.data_dir / "backups"
    assert len(list(directory.iterdir())) == 1
    (install.data_dir / "tmp" / "upload").touch()
    install.start()
    assert list(directory.iterdir()) == list_temporary_files(install) == []


def test_backup_survives_the_start_of_a_server(install, tmp_path):
    with suspend_command(install, "open .*tmp/backup/snapshot", "backup", tmp_path / "backup.zip"):
        install.start()
    with ZipFile(tmp_path / "backup.zip") as archive:
        assert archive.read("uploads/maps/common") == b"old"


@pytest.mark.parametrize(
    "pattern",
    ['sql INSERT INTO "django_migrations"', 'sql INSERT INTO "auth_permission"', "open .*secret_key"],
)
def test_killed_first_start_is_completed_by_the_next(install, pattern):
    for path in [*install.data_dir.glob("gunfight.sqlite3*"), install.data_dir / "secret_key"]:
        path.unlink()
    run_until_killed(install, pattern, "serve", "--port", install.port, count=1 + pattern.startswith("open"))
    install.start()
    code = "from django.contrib.auth.models import Permission; print(Permission.objects.exists())"
    assert install.run_python(code) == "True"
    assert len((install.data_dir / "secret_key").read_text()) >= 50


def test_killed_collectstatic_is_repeated(install):
    shutil.rmtree(install.data_dir / "static")
    run_until_killed(install, f"open {install.data_dir}/static/", "serve", "--port", install.port, count=5)
    install.start()
    with install.create_client() as client:
        assert client.get("/").status_code == 200


def run_with_free_space(install, free_kilobytes, *args):
    """Run a command with the data directory on a tmpfs, in a private mount namespace."""
    script = """
        set -e
        cp -a "$GUNFIGHT_DATA_DIR" "$COPY"
        mount -t tmpfs -o "size=$(($(du -sk "$COPY" | cut -f1) + 4096))k" tmpfs "$GUNFIGHT_DATA_DIR"
        cp -a "$COPY/." "$GUNFIGHT_DATA_DIR"
        available=$(df -k --output=avail "$GUNFIGHT_DATA_DIR" | tail -1)
        fallocate -l "$((available - FREE))KiB" "$GUNFIGHT_DATA_DIR/filler"
        timeout 60 "$@" || true
        rm -r "$COPY" "$GUNFIGHT_DATA_DIR/filler"
        cp -a "$GUNFIGHT_DATA_DIR" "$COPY"
    """
    copy_path = Path(f"{install.data_dir}-copy")
    result = subprocess.run(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *MANAGE, *map(str, args)],
        env=install.env | {"COPY": str(copy_path), "FREE": str(free_kilobytes)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    shutil.rmtree(install.data_dir)
    copy_path.rename(install.data_dir)
    return result


@pytest.mark.skipif(sys.platform != "linux", reason="needs a tmpfs")
@pytest.mark.parametrize(
    ("command", "free_kilobytes"), [("serve", 0), ("backup", 0), ("backup", 100), ("restore", 100)]
)
def test_full_disk_is_reported_and_changes_nothing(install, backup_path, command, free_kilobytes):
    args = {"serve": ["--port", install.port], "backup": [], "restore": [backup_path]}[command]
    [line] = run_with_free_space(install, free_kilobytes, command, *args).stderr.splitlines()
    assert line.startswith("The disk is full.")
    assert list_temporary_files(install) == []
    assert read_data(install) == build_expected_data("old")
