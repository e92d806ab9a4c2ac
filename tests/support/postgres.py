"""A temporary PostgreSQL on loopback. `python -m tests.support.postgres COMMAND` runs tests against one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.server import find_free_port
from tests.support.template_directories import get_or_build_template


def find_bin_directory():
    """Return the directory that contains initdb, or None. Debian keeps it off the PATH."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return initdb and Path(initdb).parent


class Postgres:
    def __init__(self):
        self._directory = TemporaryDirectory(prefix="gunfight-postgres-", ignore_cleanup_errors=True)
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        self.port = find_free_port()
        self.url = f"postgres://gunfight@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        if self._user:
            shutil.chown(self._directory.name, self._user)
        template_path = get_or_build_template("postgres", self._build_cluster)
        # Unlike shutil.copytree, cp preserves the owner.
        subprocess.run(["cp", "-a", template_path, Path(self._directory.name, "data")], check=True)
        self.start()
        return self

    def __exit__(self, *exc_info):
        self._run_program("pg_ctl", "stop", "--mode=immediate", check=False)
        self._directory.cleanup()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories="
        self._run_program("pg_ctl", "start", "--log=log", f"--options={options}")

    def stop(self):
        self._run_program("pg_ctl", "stop", "--mode=fast")

    def crash(self):
        self._run_program("pg_ctl", "stop", "--mode=immediate")

    def _build_cluster(self, path):
        self._run_program("initdb", "--username=gunfight", "--auth=trust", "--encoding=UTF8", "--no-sync")
        Path(self._directory.name, "data").rename(path)

    def _run_program(self, program, *args, check=True):
        command = [find_bin_directory() / program, *args, "--pgdata=data"]
        subprocess.run(
            command, cwd=self._directory.name, user=self._user, stdout=subprocess.DEVNULL, check=check
        )


if __name__ == "__main__":
    with Postgres() as postgres:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": postgres.url}))
