"""Shared by the benchmarks: functions that take a `Session` and yield `Measurement`s."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import mean

from tests.bench.processes import get_cpu_seconds
from tests.bench.versions import BenchServer, Version


@dataclass(frozen=True)
class Measurement:
    name: str
    value: float
    unit: str
    target: float | None = None
    is_minimum: bool = False  # The targets are lower bounds, as for throughput.
    baseline_value: float | None = None
    ratio_target: float | None = None

    @property
    def ratio(self):
        return self.value / self.baseline_value if self.baseline_value else None

    @property
    def is_missed(self):
        return self._misses(self.value, self.target) or self._misses(self.ratio, self.ratio_target)

    def _misses(self, actual, target):
        if actual is None or target is None:
            return False
        return actual < target if self.is_minimum else actual > target


@dataclass(frozen=True)
class Session:
    """Every per-version list is in the order of `versions`: the working tree, then any baseline."""

    versions: list[Version]
    sample_factor: float = 1
    table_count: int = 200

    def scale_count(self, count):
        return max(1, round(count * self.sample_factor))

    @contextmanager
    def start_servers(self):
        with ExitStack() as stack:
            yield [stack.enter_context(BenchServer(version=version)) for version in self.versions]

    def collect_samples(self, count, measure, subjects):
        """Return the results of `measure(subject, index)` for each subject, called in interleaved order."""
        samples = [[] for _ in subjects]
        for index in range(self.scale_count(count)):
            for position in get_interleaved_order(len(subjects), index):
                samples[position].append(measure(subjects[position], index))
        return samples


@dataclass
class Timing:
    milliseconds: float = 0
    cpu_milliseconds: float = 0  # of the server and its subprocesses


def get_interleaved_order(subject_count, round_index):
    """Reversed in odd rounds (A B B A), so that a drift in the machine's speed favours no version."""
    return range(subject_count)[:: -1 if round_index % 2 else 1]


def map_concurrently(function, subjects):
    """For setup only: the calls compete for the processor."""
    with ThreadPoolExecutor(len(subjects)) as executor:
        return list(executor.map(function, subjects))


@contextmanager
def time_server(server):
    """Yield a `Timing` of the block, which is filled in on exit."""
    timing, initial_cpu_seconds = Timing(), get_cpu_seconds(server.process.pid)
    started_at = time.perf_counter()
    yield timing
    timing.milliseconds = (time.perf_counter() - started_at) * 1000
    timing.cpu_milliseconds = (get_cpu_seconds(server.process.pid) - initial_cpu_seconds) * 1000


def compare_values(name, values, unit, **targets):
    """Return a `Measurement` of one value per version."""
    value, *baseline_values = values
    return Measurement(name, value, unit, baseline_value=next(iter(baseline_values), None), **targets)


def compare_percentile(name, timings, percent, **targets):
    values = [get_percentile([timing.milliseconds for timing in samples], percent) for samples in timings]
    return compare_values(f"{name}, p{percent}", values, "ms", **targets)


def compare_cpu_time(name, timings, **targets):
    values = [mean(timing.cpu_milliseconds for timing in samples) for samples in timings]
    return compare_values(f"{name}, server CPU, mean", values, "ms", **targets)


def measure_milliseconds(action):
    """Return the duration of one call of `action`."""
    started_at = time.perf_counter()
    action()
    return (time.perf_counter() - started_at) * 1000


def get_percentile(samples, percent):
    """The nearest-rank percentile: always a value that was measured."""
    return sorted(samples)[math.ceil(len(samples) * percent / 100) - 1]
