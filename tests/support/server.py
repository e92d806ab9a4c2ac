"""The real `manage.py serve`, run as a subprocess on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.support.template_directories import get_or_build_template

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[2] / "manage.py")]
TIMEOUT_SECONDS = 120


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`with Server("--workers", "2", env={...}) as server:` serves a temporary install at `server.url`."""

    def __init__(self, *args, env=None, command=MANAGE, prepared=True):
        """With `prepared`, a missing data directory starts as a copy of one that is already set up."""
        self.prepared = prepared
        self._directory = TemporaryDirectory(prefix="gunfight-server-", ignore_cleanup_errors=True)
        self._log_path = Path(self._directory.name, "server.log")
        self.data_dir = Path(self._directory.name, "data")
        self.args, self.command = args, command
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith("GUNFIGHT_")},
            "DJANGO_SETTINGS_MODULE": "gunfight_site.settings",
            "DATABASE_URL": "",
            "PYTHONDONTWRITEBYTECODE": "",  # Compiling the source again would double each start-up.
            "GUNFIGHT_DATA_DIR": str(self.data_dir),
            **(env or {}),
        }

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exc_info):
        self.close()

    @property
    def output(self):
        """Everything printed or logged since the last start."""
        return self._log_path.read_text()

    def start(self):
        """Start serving, and return once a request has succeeded."""
        if self.prepared and not self.data_dir.exists():
            excluded = shutil.ignore_patterns("secret_key", "*.sqlite3*" if self.env["DATABASE_URL"] else "")
            shutil.copytree(
                get_or_build_template("data", _build_data_directory), self.data_dir, ignore=excluded
            )
        with self._log_path.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(self.port), *self.args],
                env=self.env,
                cwd=self._directory.name,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        deadline = time.monotonic() + TIMEOUT_SECONDS
        with self.create_client() as client:
            while self.process.poll() is None and time.monotonic() < deadline:
                try:
                    client.get("/health/").raise_for_status()
                except httpx.TransportError:
                    time.sleep(0.02)
                else:
                    return
        raise RuntimeError(f"The server did not start:\n{self.output}")

    def stop(self):
        """Stop as Ctrl-C does, and return the exit code."""
        self.process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        try:
            return self.process.wait(30)
        finally:
            self.kill()

    def kill(self):
        """Send SIGKILL to the main process only, which would orphan the processes of --workers."""
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        if self.process:
            self.stop()
        self._directory.cleanup()

    def run_command(self, *args, check=True):
        """Run a management command on this server's data."""
        result = subprocess.run(
            [*self.command, *map(str, args)],
            env=self.env,
            cwd=self._directory.name,
            capture_output=True,
            text=True,
        )
        if check and result.returncode:
            raise RuntimeError(f"{args[0]} failed:\n{result.stderr}")
        return result

    def run_python(self, code):
        """Run `code` in the Django shell, on this server's data, and return what it printed."""
        return self.run_command("shell", "--verbosity=0", "--no-imports", "-c", code).stdout.strip()

    def create_client(self, **options):
        """Return an httpx client that sends its `csrftoken` cookie as the CSRF header."""

        def add_csrf_token(request):
            request.headers.setdefault("X-CSRFToken", client.cookies.get("csrftoken", ""))

        client = httpx.Client(
            base_url=self.url,
            timeout=TIMEOUT_SECONDS,
            trust_env=False,
            event_hooks={"request": [add_csrf_token]},
            **options,
        )
        return client


def _build_data_directory(path):
    """Create a data directory at `path` with a migrated database and collected static files."""
    with Server(env={"GUNFIGHT_DATA_DIR": str(path)}, prepared=False):
        pass
