"""`public_key_paths.json` lists every key path that `simulate --json` printed in format 1."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from combat.analysis.public_json import build_public_report
from combat.analysis.report import build_variants, run_simulation
from combat.analysis.simulation import SampleStep
from combat.rules.dice import Roll
from combat.rules.events import AmmoEvent, DamageEvent, Modifier, RollEvent, TextEvent
from combat.rules.registry import SYSTEMS
from tests.support.prepared_states import build_prepared_state

EXPECTED_PATHS = json.loads(Path(__file__).with_name("public_key_paths.json").read_text(encoding="utf-8"))
ROLL = Roll((4,), 6, True)
MODIFIERS = [Modifier("Base", 2, "pools", True, "start")]
EVENTS_WITH_ALL_FIELDS = [
    TextEvent("p0", "fires at", "e0", "detail", ROLL, True, True, True),
    RollEvent("p0", "Attack", ROLL, 2, 0.5, MODIFIERS, "hit", True, "e0", "head", "e1", True, True),
    DamageEvent("e0", "p0", ROLL, MODIFIERS, 5, MODIFIERS, 3, 7, "head", ROLL),
    AmmoEvent("p0", "Pistol", 1, "5 left"),
]


def iter_key_paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from iter_key_paths(item, path)
    elif isinstance(value, dict):
        prefix = f"{path}<{value['type']}>" if "type" in value else path
        for key, item in value.items():
            yield f"{prefix}.{key}"
            yield from iter_key_paths(item, f"{prefix}.{key}")


@pytest.mark.parametrize("system_key", SYSTEMS)
def test_keys_and_tags_match_format_1(system_key):
    system = SYSTEMS[system_key]
    variants = build_variants(system, build_prepared_state(system_key, ["Trooper"], ["Thug"]))
    report = run_simulation(system, variants, 1, 1, processes=1)
    actual = build_public_report(replace(report, sample=[SampleStep(1, EVENTS_WITH_ALL_FIELDS)]))
    assert set(iter_key_paths(actual)) == {*EXPECTED_PATHS["report"], *EXPECTED_PATHS[system_key]}
    [[_, [_, roll, damage, _]]] = actual["sample"]
    assert [roll[key] for key in ("who", "target", "against")] == ["p0", "e0", "e1"]
    assert [damage[key] for key in ("who", "by", "force", "lost", "health")] == ["e0", "p0", 5, 3, 7]
