"""Memory and processor time of a process and its descendants, on Linux."""

import ctypes
import os
import re
import time
from contextlib import suppress
from pathlib import Path

_libc = ctypes.CDLL(None)


def get_resident_megabytes(pid):
    return _sum_over_tree(pid, _read_resident_kilobytes) / 1024


def get_cpu_seconds(pid):
    """Return user and system time, including that of descendants that have exited."""
    return _sum_over_tree(pid, _read_cpu_seconds)


def _sum_over_tree(pid, read_value):
    total, child_pids = 0, []
    with suppress(FileNotFoundError, ProcessLookupError):  # the process has exited
        total = read_value(pid)
        for path in Path(f"/proc/{pid}").glob("task/*/children"):
            with suppress(FileNotFoundError, ProcessLookupError):  # the thread has exited
                child_pids += map(int, path.read_text().split())
    return total + sum(_sum_over_tree(child_pid, read_value) for child_pid in child_pids)


def _read_resident_kilobytes(pid):
    match = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(match[1]) if match else 0  # a zombie has no such line


def _read_cpu_seconds(pid):
    # /proc counts in 10 ms ticks, which is too coarse for one request. The CPU clock counts nanoseconds.
    clock_id = ctypes.c_int()
    if _libc.clock_getcpuclockid(pid, ctypes.byref(clock_id)):
        raise ProcessLookupError(pid)
    try:
        own_seconds = time.clock_gettime(clock_id.value)
    except OSError as error:
        raise ProcessLookupError(pid) from error
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return own_seconds + (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")  # cutime, cstime
