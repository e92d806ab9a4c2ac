"""The contract that every rule system must satisfy."""

from random import Random

import msgspec
import pytest

from armoury import statlines
from combat.rules import engine
from combat.rules.commands.gm import RollTest
from combat.rules.commands.turns import CloseEncounter
from combat.rules.dice import RandomDiceSource
from combat.rules.events import DamageEvent, Event, RollEvent
from combat.rules.form_schema import FormBuilder
from combat.rules.player_view import build_player_view
from tests.support.random_play import generate_state


@pytest.fixture
def state(system):
    return generate_state(system, Random(1), has_map=False)


def test_system_has_statline_layout_for_every_kind(system):
    assert set(statlines.SYSTEMS[system.key].layouts) == {"weapon", "armour", "ammunition", "gear"}


def test_default_sheet_and_house_rules_are_valid(system):
    sheet, house_rules = msgspec.convert({}, system.sheet_type), msgspec.convert({}, system.house_rules_type)
    assert sheet.build_view(house_rules).health.value == sheet.health > 0


def test_state_round_trips_through_json(system, state):
    assert msgspec.json.decode(msgspec.json.encode(state), type=system.state_type) == state


def test_available_commands_round_trip_through_json(system, state):
    options = (
        engine.build_option(kind, state, state.active_combatant, FormBuilder())
        for kind in (*system.actions, *system.gm_commands)
    )
    for option in filter(None, options):
        assert option.label
        assert (
            system.decode_command(msgspec.json.decode(msgspec.json.encode(option.command))) == option.command
        )


def test_default_action_is_attack_with_forecast_and_damage(system, state):
    option = engine.list_options(system, state, state.active_combatant)[0]
    forecasts, _ = engine.preview_command(state, option.command)
    assert (option.is_default, forecasts[0].target_id) == (True, option.command.target)
    events = []
    for seed in range(20):
        result = engine.resolve_command(system, state, option.command, RandomDiceSource(Random(seed)))
        events += result.events
        while prompts := result.state.list_open_prompts():
            answer = engine.build_option(
                system.commands["answer"],
                result.state,
                state.get_combatant(prompts[0].combatant_id),
                FormBuilder(),
            )
            result = engine.resolve_command(
                system, result.state, answer.command, RandomDiceSource(Random(seed))
            )
            events += result.events
    assert any(isinstance(event, DamageEvent) for event in events)
    assert msgspec.json.decode(msgspec.json.encode(events), type=list[Event]) == events


def test_every_characteristic_test_accepts_gm_modifier(system, state):
    for key, _ in state.characteristics:
        test = RollTest(actor="ada", characteristic=key, bonus=1, bonus_label="Luck")
        events = engine.resolve_command(system, state, test, RandomDiceSource(Random(0))).events
        assert "Luck" in [
            modifier.label for event in events if isinstance(event, RollEvent) for modifier in event.modifiers
        ]


def test_player_view_omits_enemy_inventory_and_hidden_combatants(system, state):
    view = build_player_view(system, state)
    assert "lurker" not in view.combatants
    assert not list(view.get_combatant("thug").sheet.iter_items())
    assert view.get_combatant("ada").sheet == state.get_combatant("ada").sheet


def test_closed_encounter_rejects_all_actions(system, state):
    closed = engine.resolve_command(system, state, CloseEncounter(), RandomDiceSource(Random(0))).state
    assert all(option.error for option in engine.list_options(system, closed, closed.get_combatant("ada")))
