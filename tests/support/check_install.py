"""Test the documented `uv tool install` commands: `uv run python -m tests.support.check_install`.

They run with no compiler on the PATH and with Python 3.15 as the default. This needs the package index, so
`.ci/run` runs it and `pytest` does not. The git URL installs the committed HEAD.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.server import Server

CHECKOUT = Path(__file__).resolve().parents[2]
DEFAULT_PYTHON_VERSION, REQUIRED_PYTHON_VERSION = "3.15", "3.14"
# `git submodule`, which uv runs, is a shell script.
GIT_PROGRAMS = ("git", "basename", "sed", "uname")
# `uv run` sets UV to the real executable, whereas the one on the PATH may be a shim.
UV = os.environ.get("UV") or shutil.which("uv")


def run_uv(*args, directory, env=None):
    result = subprocess.run([UV, *args], cwd=directory, env=env, capture_output=True, text=True)
    assert result.returncode == 0, f"uv {args} exited with {result.returncode}:\n{result.stderr}"
    return result.stdout.strip()


def build_environment(directory):
    """Return environment variables whose PATH holds only `GIT_PROGRAMS` and the two Python versions."""
    default_python = run_uv("python", "find", "--system", DEFAULT_PYTHON_VERSION, directory=directory)
    programs = {
        **{name: shutil.which(name) for name in GIT_PROGRAMS},
        "python": default_python,
        "python3": default_python,
        f"python{REQUIRED_PYTHON_VERSION}": sys.executable,
    }
    bin_directory = directory / "bin"
    bin_directory.mkdir()
    for name, path in programs.items():
        (bin_directory / name).symlink_to(Path(path).resolve())
    excluded_names = ("VIRTUAL_ENV", "UV_PYTHON", "CC", "CXX")
    env = {name: value for name, value in os.environ.items() if name not in excluded_names} | {
        "PATH": str(bin_directory),
        "UV_PYTHON_INSTALL_DIR": str(directory / "managed-pythons"),
        "UV_TOOL_DIR": str(directory / "tools"),
        "UV_TOOL_BIN_DIR": str(directory / "tool-bin"),
    }
    actual_version = run_uv("python", "find", "--show-version", directory=directory, env=env)
    assert actual_version.startswith(DEFAULT_PYTHON_VERSION), f"The default Python is {actual_version}."
    return env


def check_server(executable):
    with (
        Server(command=[executable], prepared=False) as server,
        server.create_client(follow_redirects=True) as client,
    ):
        home_html = client.get("/").raise_for_status().text
        demo_paths = re.findall(r'action="(/demo/[^"]+)"', home_html)
        assert demo_paths, "The home page has no demo form."
        for demo_path in demo_paths:
            encounter_html = client.post(demo_path).raise_for_status().text
            assert "Fire" in encounter_html, f"{demo_path} did not open an encounter."
            for asset_path in re.findall(r'"(/static/[^"]+)"', home_html + encounter_html):
                client.get(asset_path).raise_for_status()
        assert "Laspistol" in server.run_python("from armoury.models import Item; print(*Item.objects.all())")
        # On another version, a cached build of CleverCSV could hide the need for a compiler.
        actual_version = server.run_python("import clevercsv, sys; print(sys.version)")
        assert actual_version.startswith(REQUIRED_PYTHON_VERSION), f"The tool runs on {actual_version}."
        server.run_command("backup")


def check_install(*install_args):
    with TemporaryDirectory() as directory:
        env = build_environment(Path(directory))
        run_uv("tool", "install", *install_args, directory=directory, env=env)
        check_server(Path(env["UV_TOOL_BIN_DIR"], "gunfight"))
    print("Passed: uv tool install", *install_args)


def main():
    with TemporaryDirectory() as output_directory:
        run_uv("build", "--out-dir", output_directory, directory=CHECKOUT)
        check_install("--python", REQUIRED_PYTHON_VERSION, next(Path(output_directory).glob("*.whl")))
    check_install(f"git+{CHECKOUT.as_uri()}")


if __name__ == "__main__":
    main()
