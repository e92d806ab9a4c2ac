"""Directories that are slow to build, so they are built once per test run and then copied."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import locks

ROOT_VARIABLE = "TEST_TEMPLATE_DIRECTORY"

# The pytest controller imports this module first, and its workers inherit the variable.
if ROOT_VARIABLE not in os.environ:
    _root = TemporaryDirectory(prefix="gunfight-templates-", ignore_cleanup_errors=True)
    os.environ[ROOT_VARIABLE] = _root.name


def get_or_build_template(name, build_directory):
    """Return the directory `name`. The first caller in the run creates it with `build_directory(path)`."""
    path = Path(os.environ[ROOT_VARIABLE], name)
    with path.with_suffix(".lock").open("ab") as lock_file:
        locks.lock(lock_file, locks.LOCK_EX)
        if not path.exists():
            partial_path = path.with_suffix(f".{os.getpid()}")
            build_directory(partial_path)
            partial_path.rename(path)
    return path
