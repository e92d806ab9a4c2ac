"""Measure the working tree, alone or beside a baseline commit. Exits with 1 if a target is missed."""

import argparse
import os
import pkgutil
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import django

from tests.bench.harness import Session
from tests.bench.versions import TARGET_COMMIT, WORKING_TREE, CheckoutError, check_out_version

COMPARATIVE_BENCHMARKS = {
    "click": "click:measure_click_latency",
    "shot_cpu": "click:measure_shot_cpu",
    "throughput": "load:measure_throughput",
    "memory": "load:measure_single_table_memory",
    "phone": "phone:run",
    "move": "map:measure_moves",
    "door": "map:measure_door",
    "odds": "odds:run",
    "simulation": "simulation:run",
    "reports": "long_log:measure_reports",
    "import": "long_log:measure_import",
    "shot": "shot:run",
}
WORKING_TREE_BENCHMARKS = {
    "armoury": "armoury:run",
    "pages": "pages:measure_typical_size",
    "large_pages": "pages:measure_large_size",
    "load": "load:measure_sqlite_load",
    "postgres_load": "load:measure_postgres_load",
    "simulation_isolation": "simulation:measure_isolation",
    "isolation": "isolation:measure_play_operations",
    "campaign_isolation": "isolation:measure_campaign_operations",
    "uploads": "isolation:measure_upload_memory",
    "kills": "kills:run",
    "startup": "startup:run",
}
BENCHMARKS = COMPARATIVE_BENCHMARKS | WORKING_TREE_BENCHMARKS


def format_row(measurement):
    operator = ">=" if measurement.is_minimum else "<="
    line = f"  {measurement.name:<66}{measurement.value:>10,.1f} {measurement.unit:<8}"
    targets = [] if measurement.target is None else [f"{operator} {measurement.target:g} {measurement.unit}"]
    if measurement.ratio is not None:
        line += f" baseline {measurement.baseline_value:>9,.1f}  ratio {measurement.ratio:>5.2f}"
        if measurement.ratio_target is not None:
            targets.append(f"ratio {operator} {measurement.ratio_target:g}")
    if targets:
        line += f"  target {', '.join(targets).strip()}: {'MISSED' if measurement.is_missed else 'ok'}"
    return line.rstrip()


def build_parser():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        choices=BENCHMARKS,
        help=f"comparative: {', '.join(COMPARATIVE_BENCHMARKS)}; "
        f"working tree only: {', '.join(WORKING_TREE_BENCHMARKS)}. "
        "Default: all, or the comparative ones with --baseline",
    )
    parser.add_argument(
        "--baseline", metavar="COMMIT", help=f"serve COMMIT too; the ratio targets apply to {TARGET_COMMIT}"
    )
    parser.add_argument(
        "--sample-factor", type=float, default=1, metavar="FACTOR", help="multiply the sample counts"
    )
    parser.add_argument("--tables", type=int, default=200, help="table count of the load benchmarks")
    return parser


def run_benchmark(name, session):
    """Print the benchmark's measurements, and return whether any missed a target."""
    print(name, flush=True)
    started_at, has_missed = time.monotonic(), False
    for measurement in pkgutil.resolve_name(f"tests.bench.{BENCHMARKS[name]}")(session):
        if session.versions[-1].label != TARGET_COMMIT:
            measurement = replace(measurement, ratio_target=None)
        print(format_row(measurement), flush=True)
        has_missed |= measurement.is_missed
    print(f"  ({time.monotonic() - started_at:.0f} s)", flush=True)
    return has_missed


def main():
    parser = build_parser()
    options = parser.parse_args()
    if not (0 < options.sample_factor <= 100 and options.tables > 0):
        parser.error("--sample-factor must be above 0 and at most 100, and --tables must be positive")
    # Benchmarks may import models, and must never reach the user's data directory.
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    with ExitStack() as stack:
        versions = [WORKING_TREE]
        if options.baseline:
            try:
                versions.append(stack.enter_context(check_out_version(options.baseline)))
            except CheckoutError as error:
                parser.error(str(error))
        for version in versions:
            print(f"{version.label}: {version.get_python_version()}")
        session = Session(versions, options.sample_factor, options.tables)
        names = options.names or (COMPARATIVE_BENCHMARKS if options.baseline else BENCHMARKS)
        missed_names = [name for name in names if run_benchmark(name, session)]
    return int(bool(missed_names))


if __name__ == "__main__":
    sys.exit(main())
