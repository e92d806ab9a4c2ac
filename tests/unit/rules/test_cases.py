"""Runs the cases in `cases/`, whose expected values a model derived from the rule texts and rulings."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.probe import iter_observations


def load_cases(path):
    case_file = tomllib.loads(path.read_text(encoding="utf-8"))
    for case in case_file["case"]:
        system = case.get("system", path.stem.partition("-")[0])
        shooter = case_file["shooter"][system] | case.get("shooter", {})
        weapon = case_file["weapons"][case["weapon"]] | case.get("change", {})
        merged = case | {"system": system, "shooter": shooter, "weapon": weapon}
        yield pytest.param(merged, id=f"{path.stem}: {case['name']}")


def normalize_expected(expected):
    if isinstance(expected, list):
        return [normalize_expected(value) for value in expected]
    if isinstance(expected, dict):
        return {key: normalize_expected(value) for key, value in expected.items()}
    if isinstance(expected, float):
        return pytest.approx(expected, abs=1e-6)
    return None if expected == "-" else expected


def select_expected_keys(expected, actual):
    return (
        {key: select_expected_keys(value, actual[key]) for key, value in expected.items()}
        if isinstance(expected, dict)
        else actual
    )


CASES = [
    case for path in sorted(Path(__file__).with_name("cases").glob("*.toml")) for case in load_cases(path)
]


@pytest.mark.parametrize("case", CASES)
def test_case_matches_expected_observations(case):
    for step_number, (step, actual) in enumerate(zip(case["steps"], iter_observations(case), strict=True), 1):
        expected = {"refused": False} | step.get("expect", {})
        assert select_expected_keys(expected, actual) == normalize_expected(expected), (
            f"step {step_number}: {actual.get('reason', step['do'])}"
        )


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_probe_ignores_unused_case_keys(system):
    case = next(parameter.values[0] for parameter in CASES if parameter.values[0]["system"] == system)
    unused_fields = {"ws": 40, "conditions": ["prone"], "melee": True}
    extended_case = case | {
        "house_rules": ["injuries"],
        "shooter": case["shooter"] | unused_fields,
        "targets": [target | unused_fields for target in case["targets"]],
    }
    assert list(iter_observations(extended_case)) == list(iter_observations(case))


@pytest.mark.e2e
def test_probe_reports_failing_case_and_continues():
    valid_case = CASES[0].values[0]
    case_without_dice = valid_case | {"steps": [step | {"dice": {}} for step in valid_case["steps"]]}
    input_json = json.dumps([case_without_dice, valid_case])
    process = subprocess.run(
        [sys.executable, "-m", "tests.probe"], input=input_json, capture_output=True, text=True
    )
    failed_observations, valid_observations = json.loads(process.stdout)
    assert "no dice scripted" in failed_observations[-1]["error"]
    assert valid_observations == list(iter_observations(valid_case))
