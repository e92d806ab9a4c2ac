"""Distributes simulation runs over low-priority worker processes."""

import ctypes
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from combat.analysis.simulation import Simulator, Tally
from combat.rules.registry import SYSTEMS
from combat.rules.state import EncounterState

MAX_PROCESSES = 4
PROGRESS_INTERVAL_SECONDS = 0.25
WINDOWS_BELOW_NORMAL_PRIORITY_CLASS = 0x4000

type ProgressCallback = Callable[[int], None]


def get_default_process_count() -> int:
    return min(os.cpu_count() or 1, MAX_PROCESSES)


def play_runs(
    system_key: str,
    states: list[EncounterState],
    runs: int,
    seed: int,
    processes: int,
    on_progress: ProgressCallback,
) -> list[Tally]:
    """Return one tally per state. `on_progress` receives the completed run count and may raise to abort."""
    spawn_context, tallies = multiprocessing.get_context("spawn"), [Tally() for _ in states]
    workers, pipes = [], []
    try:
        for worker_index in range(min(processes, runs)):
            receiver, sender = spawn_context.Pipe(duplex=False)
            arguments = system_key, states, range(worker_index, runs, processes), seed, sender
            worker = spawn_context.Process(target=_run_worker, args=arguments, daemon=True)
            worker.start()
            sender.close()
            workers.append(worker)
            pipes.append(receiver)
        while pipes:
            ready_pipes: list[Any] = wait(pipes, PROGRESS_INTERVAL_SECONDS)
            for pipe in ready_pipes:
                try:
                    index, tally = pipe.recv()
                except EOFError:
                    pipes.remove(pipe)
                else:
                    tallies[index].add(tally)
            on_progress(sum(tally.endings.total() for tally in tallies))
    finally:
        for worker in workers:
            worker.terminate()
            worker.join()
    if any(tally.endings.total() != runs for tally in tallies):
        if all(worker.exitcode in (0, -signal.SIGTERM) for worker in workers):
            raise InterruptedError("The simulation workers were terminated by SIGTERM.")
        raise ChildProcessError(
            f"A simulation worker failed; exit codes: {[worker.exitcode for worker in workers]}."
        )
    return tallies


def _run_worker(
    system_key: str, states: list[EncounterState], run_indexes: range, seed: int, pipe: Connection
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _lower_process_priority()
    with suppress(BrokenPipeError):  # the parent process has exited
        for index, state in enumerate(states):
            simulator, tally, sent_at = Simulator(SYSTEMS[system_key], state, seed), Tally(), time.monotonic()
            for run_index in run_indexes:
                simulator.play_run(run_index, tally)
                if run_index == run_indexes[-1] or time.monotonic() - sent_at > PROGRESS_INTERVAL_SECONDS:
                    pipe.send((index, tally))
                    tally, sent_at = Tally(), time.monotonic()


def _lower_process_priority() -> None:
    if sys.platform == "win32":
        process_handle = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(process_handle, WINDOWS_BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)
