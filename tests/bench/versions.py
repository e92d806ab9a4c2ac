"""The working tree or a baseline commit, and every difference in how the benchmarks drive them."""

import os
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.load_generator import NO_RATE_LIMITS_ENV
from tests.support.server import Server
from tests.support.template_directories import get_or_build_template

ROOT = Path(__file__).resolve().parents[2]
SEEDS_PATH = "tests/bench/seeds.py"
TARGET_COMMIT = "ac7d054"  # the ratio targets are relative to it


@dataclass(frozen=True)
class Version:
    label: str
    command: list[str]
    seeds_path: Path
    actions_field: str = "remaining_actions"
    note_tag: str = "add_note"
    token_selector: str = '[data-token="{}"]'

    def get_python_version(self):
        return _run_tool(self.command[0], "--version").decode().strip()


FORMAT_1_OVERRIDES = {
    "seeds_path": Path(__file__).with_name("format_1_seeds.py"),
    "actions_field": "actions",
    "note_tag": "remark",
    "token_selector": "#token-{}",
}
WORKING_TREE = Version("working tree", [sys.executable, str(ROOT / "manage.py")], ROOT / SEEDS_PATH)


class CheckoutError(Exception):
    pass


@contextmanager
def check_out_version(revision):
    """Yield the `Version` of `revision`, in a temporary directory with its own locked environment."""
    commit = _run_tool("git", "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    commit = commit.decode().strip()
    with TemporaryDirectory(prefix="gunfight-baseline-") as name:
        directory = Path(name)
        with tarfile.open(fileobj=BytesIO(_run_tool("git", "archive", commit))) as archive:
            archive.extractall(directory, filter="data")
        if (directory / SEEDS_PATH).exists():
            options = {"seeds_path": directory / SEEDS_PATH}
        elif (directory / "tests/growth.py").exists():
            options = FORMAT_1_OVERRIDES
        else:
            raise CheckoutError(f"{revision} has neither {SEEDS_PATH} nor the test helpers of format 1.")
        _run_tool("uv", "sync", "--frozen", "--no-dev", "--compile-bytecode", directory=directory)
        yield Version(commit[:7], [f"{directory}/.venv/bin/python", f"{directory}/manage.py"], **options)


def _run_tool(*command, directory=ROOT):
    # Otherwise uv could install the baseline's packages into the working tree's environment.
    excluded = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
    env = {name: value for name, value in os.environ.items() if name not in excluded}
    result = subprocess.run(command, cwd=directory, env=env, capture_output=True)
    if result.returncode:
        raise CheckoutError(f"`{' '.join(command)}` failed: {result.stderr.decode().strip()}")
    return result.stdout


class BenchServer(Server):
    """Serves `version` without rate limits, from a data directory that the same version has set up.

    A first start migrates and collects static files, which would count in the process's memory.
    """

    def __init__(self, *args, version=WORKING_TREE, env=None):
        super().__init__(*args, env=NO_RATE_LIMITS_ENV | (env or {}), command=version.command, prepared=False)
        self.version = version
        template = get_or_build_template(f"bench-{version.label}", self._build_data_directory)
        excluded = shutil.ignore_patterns("*.sqlite3*" if self.env["DATABASE_URL"] else "")
        shutil.copytree(template, self.data_dir, ignore=excluded)

    def seed(self, function_name, *args, **kwargs):
        """Call a function of the version's seeds module in its Django shell, and return what it printed."""
        module = f"runpy.run_path({str(self.version.seeds_path)!r})"
        return self.run_python(f"import runpy; {module}[{function_name!r}](*{args!r}, **{kwargs!r})")

    def _build_data_directory(self, path):
        with Server(env={"GUNFIGHT_DATA_DIR": str(path)}, command=self.command, prepared=False):
            pass
