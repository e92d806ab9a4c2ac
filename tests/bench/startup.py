"""From the command to the first answered request, and from Ctrl-C to the prompt."""

from contextlib import closing

from tests.bench.harness import Measurement, get_percentile, measure_milliseconds
from tests.support.server import Server


def run(session):
    with closing(Server(prepared=False)) as server:
        yield Measurement(
            "First start, with an empty data directory", measure_milliseconds(server.start), "ms"
        )
        stops, starts = [], []
        for _ in range(5):
            stops.append(measure_milliseconds(server.stop))
            starts.append(measure_milliseconds(server.start))
    yield Measurement("Later start, median of 5", get_percentile(starts, 50), "ms", 2000)
    yield Measurement("Stop on Ctrl-C, slowest of 5", max(stops), "ms", 2000)
