"""Invariants over random command sequences, in every system, with and without a map."""

from contextlib import suppress
from random import Random
from typing import NamedTuple

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.characters.models import Character
from combat.encounters import repository, writer
from combat.rules import engine
from combat.rules.commands.ammunition import SetAmmunition
from combat.rules.commands.map_commands import SetBoard
from combat.rules.commands.participants import AddCombatants
from combat.rules.commands.turns import CloseEncounter, StartEncounter
from combat.rules.dice import ManualRollRequired, RandomDiceSource, ReplayDiceSource, parse_faces
from combat.rules.events import AmmoEvent
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.player_view import build_player_view
from tests.support.hidden_state_variants import PerRollerDiceSource, build_variant_state
from tests.support.log_helpers import list_player_lines
from tests.support.random_play import BOARD, generate_combatants, generate_option, generate_state

pytestmark = pytest.mark.parametrize("has_map", [False, True], ids=["no map", "map"])


def given_seeds(examples, steps=50):
    """Supply `seeds`, one per step, so that a failing example shrinks to fewer steps."""
    configure = settings(max_examples=examples, suppress_health_check=list(HealthCheck))
    seeds = st.lists(st.integers(0, 2**32), min_size=steps // 2, max_size=steps)
    return lambda test: configure(given(seeds=seeds)(test))


class Step(NamedTuple):
    before: object
    view: object
    option: engine.CommandOption
    by_player: bool
    result: engine.CommandResult | None
    dice: list


def iter_steps(system, has_map, seeds):
    """Yield a `Step` per seed. Every option without an error must resolve without raising."""
    state = generate_state(system, Random(seeds[0]), has_map)
    for index, seed in enumerate(seeds):
        random = Random(f"{index} {seed}")
        option, view, by_player = generate_option(system, state, random)
        dice_source, result = ReplayDiceSource([], RandomDiceSource(random), lambda request: False), None
        if not option.error:
            result = engine.resolve_command(system, state, option.command, dice_source, by_player=by_player)
        yield Step(state, view, option, by_player, result, dice_source.dice)
        state = result.state if result else state


def count_carried_rounds(sheet):
    held = (getattr(item, "loaded", 0) + sum(getattr(item, "spares", ())) for item in sheet.weapons)
    return sum(held) + sum(sheet.loose_rounds.values())


def count_magazines(sheet):
    """Count the spares and the inserted magazine of each weapon. A Percentile reload ejects it first."""
    return {
        weapon.id: len(weapon.spares) + (not getattr(weapon, "reload_progress", 0))
        for weapon in sheet.weapons
        if getattr(weapon, "takes_magazines", False) or getattr(weapon, "takes_spares", False)
    }


def assert_ammunition_is_conserved(before, command, result):
    """Rounds change only by firing or on request, and magazines only through the list of spares."""
    ammo_events = [event for event in result.events if isinstance(event, AmmoEvent)]
    for combatant in result.state.list_combatants():
        sheet, previous_sheet = combatant.sheet, before.get_combatant(combatant.id).sheet
        sets_rounds = isinstance(command, SetAmmunition) and command.actor == combatant.id
        resupplies = getattr(command, "resupply", False) and command.actor == combatant.id
        if not (sets_rounds or resupplies):
            fired = sum(event.rounds for event in ammo_events if event.combatant_id == combatant.id)
            assert count_carried_rounds(sheet) + fired == count_carried_rounds(previous_sheet)
        expected_counts, actual_counts = count_magazines(previous_sheet), count_magazines(sheet)
        for weapon in previous_sheet.weapons:
            lists_spares = (
                sets_rounds and weapon.id == command.weapon and command.get_edited_spares(weapon) is not None
            )
            # With no magazine at all, loading the weapon is a request for one.
            needs_magazine = (sets_rounds or resupplies) and not expected_counts.get(weapon.id)
            if not (lists_spares or needs_magazine):
                assert actual_counts.get(weapon.id) == expected_counts.get(weapon.id)


def list_numbers(value):
    if isinstance(value, dict):
        value = [
            item
            for key, item in value.items()
            if key not in ("profile", "position", "last_seen_position", "sight_override")
        ]
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in list_numbers(item)]
    return [value] if isinstance(value, int | float) else []


@given_seeds(12)
def test_counts_are_non_negative_and_rounds_are_conserved(system, has_map, seeds):
    for step in iter_steps(system, has_map, seeds):
        if not step.result:
            continue
        after = step.result.state
        assert min(list_numbers(msgspec.to_builtins(after.combatants)), default=0) >= 0
        assert all(
            combatant.sheet.health <= combatant.sheet.max_health for combatant in after.list_combatants()
        )
        assert_ammunition_is_conserved(step.before, step.option.command, step.result)


@given_seeds(25)
def test_ammunition_commands_conserve_rounds_and_magazines(system, has_map, seeds):
    """Uses only the commands that move ammunition, so that they often meet in mid-reload."""
    state = generate_state(system, Random(seeds[0]), has_map)
    tags = [
        tag for tag in ("reload", "reload", "refill", "set_ammunition", "restore") if tag in system.commands
    ]
    for index, seed in enumerate(seeds):
        random = Random(f"{index} {seed}")
        edits = [("loaded", random.randint(0, 4)), ("loose", 7), ("spares", "0, 1"), ("source", "refill")]
        actor = state.get_combatant("ada")
        actor.remaining_actions = 1
        option = engine.build_option(
            system.commands[random.choice(tags)], state, actor, FormBuilder(dict([random.choice(edits)]))
        )
        if option and not option.error:
            result = engine.resolve_command(system, state, option.command, RandomDiceSource(random))
            assert_ammunition_is_conserved(state, option.command, result)
            state = result.state


@given_seeds(8)
def test_resolve_agrees_with_form_and_does_not_mutate_state(system, has_map, seeds):
    for step in iter_steps(system, has_map, seeds):
        original, dice = step.before.copy(), RandomDiceSource(Random(0))
        if step.result:
            assert engine.resolve_command(
                system, step.before, step.option.command, dice, by_player=step.by_player
            ).events
        else:
            with pytest.raises(IllegalCommandError):
                engine.resolve_command(
                    system, step.before, step.option.command, dice, by_player=step.by_player
                )
        assert step.before == original


@given_seeds(8)
def test_manual_and_random_dice_with_equal_faces_give_equal_results(system, has_map, seeds):
    for step in iter_steps(system, has_map, seeds):
        if not step.dice:
            continue
        faces, manual_dice, result = [die.face for die in step.dice], [], None
        while result is None:
            try:
                dice_source = ReplayDiceSource(manual_dice, None, lambda request: True)
                result = engine.resolve_command(
                    system, step.before, step.option.command, dice_source, by_player=step.by_player
                )
            except ManualRollRequired as raised:
                text = " ".join(f"{face:02}" for face in faces[len(manual_dice) :][: raised.request.count])
                manual_dice += parse_faces(text, raised.request)
        assert result.state == step.result.state
        normalized_events = msgspec.json.encode(result.events).replace(
            b'"is_manual":true', b'"is_manual":false'
        )
        assert normalized_events == msgspec.json.encode(step.result.events)


@given_seeds(8)
def test_previews_are_valid_and_do_not_mutate_state(system, has_map, seeds):
    for step in iter_steps(system, has_map, seeds):
        command, original = step.option.command, step.view.copy()
        forecasts, _ = engine.preview_command(step.view, command)
        assert all(0 <= forecast.chance <= 1 + 1e-9 for forecast in forecasts)
        command.list_map_overlays(step.view)
        if step.result and (odds := command.compute_odds(step.view)):
            assert -1e-9 <= odds.any_hit <= 1 + 1e-9
        assert step.view == original


@given_seeds(8)
def test_player_output_omits_secret_combatant_names(system, has_map, seeds):
    for step in iter_steps(system, has_map, seeds):
        if not step.result:
            continue
        after = step.result.state
        view = build_player_view(system, after)
        players = [combatant for combatant in view.list_combatants() if combatant.role == "player"]
        forms = [engine.list_options(system, view, combatant, is_gm=False) for combatant in players]
        visible_text = repr(
            [forms, view.combatants, list_player_lines(step.result.events, step.before, after)]
        )
        # A prompt created before the GM hid a combatant may still contain its name.
        if not step.before.prompts:
            visible_text += repr(view.prompts)
        assert not [
            combatant.name
            for combatant in after.list_combatants()
            if combatant.is_secret and combatant.name in visible_text
        ]


@given_seeds(12)
def test_player_view_is_independent_of_hidden_state(system, has_map, seeds):
    for step in iter_steps(system, has_map, seeds):
        if variant := build_variant_state(system, step.before, Random(seeds[0]), vary_positions=True):
            assert build_player_view(system, variant) == build_player_view(system, step.before)


@given_seeds(12)
def test_player_action_log_is_independent_of_hidden_state(system, has_map, seeds):
    def resolve_to_player_lines(state, command):
        result = engine.resolve_command(system, state, command, PerRollerDiceSource(seeds[0]), by_player=True)
        if [
            combatant.id
            for combatant in state.list_combatants()
            if combatant.is_unseen and not result.state.get_combatant(combatant.id).is_unseen
        ]:
            return None  # the command revealed an unseen combatant
        return list_player_lines(result.events, state, result.state)

    for step in iter_steps(system, has_map, seeds):
        variant = build_variant_state(system, step.before, Random(seeds[0]), vary_positions=False)
        if variant and step.by_player and step.result:
            lines, variant_lines = (
                resolve_to_player_lines(state, step.option.command) for state in (step.before, variant)
            )
            assert None in (lines, variant_lines) or lines == variant_lines


@given_seeds(3, steps=24)
def test_undo_and_redo_restore_stored_states(system, has_map, gm, monkeypatch, seeds):
    random = Random(seeds[0])
    monkeypatch.setattr(writer, "server_dice", RandomDiceSource(random))
    campaign = Campaign.objects.create(owner=gm, name="Random", system_key=system.key)
    participants = generate_combatants(system, random, has_map)
    Character.objects.bulk_create(
        Character(campaign=campaign, key=item.id, name=item.name, role=item.role, sheet_data=item.sheet)
        for item in participants
    )
    encounter, viewer = campaign.encounters.create(name="Random"), Viewer(campaign, "gm")

    def apply_and_reload(change):
        with suppress(IllegalCommandError), writer.lock_encounter(encounter.pk, viewer) as encounter_writer:
            change(encounter_writer)
        return repository.load_state(campaign.encounters.get())

    for command in (
        SetBoard(board=BOARD if has_map else None),
        AddCombatants(combatants=participants),
        StartEncounter(),
    ):
        states = [
            apply_and_reload(lambda encounter_writer, command=command: encounter_writer.execute(command))
        ]
    for index, seed in enumerate([*seeds, None]):
        option, _, by_player = generate_option(system, states[-1], Random(f"{index} {seed}"))
        command, error = (CloseEncounter(), "") if seed is None else (option.command, option.error)
        if seed is None or not by_player:
            after = apply_and_reload(
                lambda encounter_writer, command=command: encounter_writer.execute(command)
            )
            assert not error or after == states[-1]
            states += [] if error else [after]
    assert states[-1].status == "closed"
    for earlier in reversed(states[:-1]):
        assert apply_and_reload(writer.EncounterWriter.undo) == earlier
    for later in states[1:]:
        assert apply_and_reload(writer.EncounterWriter.redo) == later
