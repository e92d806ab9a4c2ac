"""Exact odds against icepool, and the shot form's odds and best option through HTTP."""

import math
from functools import partial

import icepool

from combat.rules.d100.attack import Fire
from tests.bench.harness import (
    Measurement,
    compare_cpu_time,
    compare_percentile,
    get_percentile,
    measure_milliseconds,
    time_server,
)
from tests.bench.shot_client import HTMX, prepare_shot
from tests.support import odds_oracles, scenarios
from tests.support.clients import DemoTable

SAMPLE_COUNT = 40
FORMS = {
    "d100": [{"mode": "full", "shots": 10}, {"mode": "semi", "shots": 4}, {"mode": "full", "shots": 3}],
    "d6": [{"distance": 20}, {"distance": 150}],
}


def run(session):
    own_time, icepool_time = measure_burst_odds()
    yield Measurement("Odds of a 10-shot burst, median", own_time, "ms")
    yield Measurement("The same in icepool, median", icepool_time, "ms")
    yield Measurement("Faster than icepool by", icepool_time / own_time, "times", 2, is_minimum=True)
    with session.start_servers() as servers:
        for system, form_changes in FORMS.items():
            tables = [DemoTable.create(server, system) for server in servers]
            for label, changes, expected in (
                ("form update with odds", form_changes, 'class="odds"'),
                ("best option", [{"best": "on"}], 'id="best-option"'),
            ):
                measure = partial(time_panel_request, changes, expected)
                timings = session.collect_samples(SAMPLE_COUNT, measure, tables)
                yield compare_percentile(f"{system} demo, {label}", timings, 50, ratio_target=0.5)
                yield compare_percentile(f"{system} demo, {label}", timings, 95, ratio_target=0.5)
                yield compare_cpu_time(f"{system} demo, {label}", timings)


def measure_burst_odds():
    """Jams, hit locations, armour and the cap of health, at a different skill each time."""
    state = (
        scenarios.Scenario("d100")
        .add_hero("Dock carbine")
        .add_combatant("Enemy", "Flak vest", health=60)
        .start()
        .state
    )
    fire, target = (
        Fire(actor="Hero", target="Enemy", mode="full", shots=10),
        state.get_combatant("Enemy").sheet,
    )
    own_times, icepool_times = [], []
    for chance in range(1, 100):
        state.get_combatant("Hero").sheet.bs, results = 100 + chance, []
        arguments = 10, chance, icepool.d6 + 2, target.get_armour_at("torso"), target.health
        own_times.append(
            measure_milliseconds(lambda to=results: to.append(fire.compute_odds(state).mean_damage))
        )
        icepool_times.append(
            measure_milliseconds(
                lambda to=results, s=arguments: to.append(odds_oracles.compute_full_auto_odds(*s)[0].mean())
            )
        )
        assert math.isclose(*results), results
    return get_percentile(own_times, 50), get_percentile(icepool_times, 50)


def time_panel_request(changes, expected, table, index):
    """`prepare_shot` changes the state first, so that a cached response cannot stand in for the work."""
    gm, values = table.gm, prepare_shot(table) | changes[index % len(changes)]
    with time_server(gm.server) as timing:
        panel = gm.http.get(f"/table/gm/{gm.encounter}/panel/", params=values, headers=HTMX)
    assert expected in panel.text
    return timing
