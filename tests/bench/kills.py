"""SIGKILL under load: every answered action is in the log once, and the state agrees with the log."""

from tests.bench.harness import Measurement
from tests.support.load_generator import kill_server_under_load

KILL_COUNT = 50


def run(session):
    kill_count = session.scale_count(KILL_COUNT)
    recorder, errors = kill_server_under_load(kill_count)
    yield Measurement(f"Actions answered between {kill_count} kills", len(recorder.answered), "")
    yield Measurement("Answered with an error", len(recorder.failures), "", 0)
    yield Measurement("Lost, repeated or partly stored", len(errors) - len(recorder.failures), "", 0)
