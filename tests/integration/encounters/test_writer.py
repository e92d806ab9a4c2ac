import pytest

from combat.encounters.participants import build_new_combatant, spawn_from_template
from combat.encounters.writer import apply_character_command
from combat.rules.commands.inventory import EditSheet, RestoreCharacter
from combat.rules.commands.participants import AddCombatants, RemoveCombatant
from combat.rules.commands.turns import CloseEncounter, EndTurn, StartEncounter
from combat.rules.d100.attack import Fire
from combat.rules.exceptions import IllegalCommandError
from tests.support.encounters import StoredEncounter


@pytest.fixture
def stored(gm):
    return StoredEncounter(gm, "d100", ["Mara Voss", "Thug"])


def step_history(stored, direction):
    with stored.lock() as writer:
        getattr(writer, direction)()


def start_next_encounter(stored, *keys):
    stored.encounter = stored.campaign.encounters.create(name="Next")
    stored.execute(
        AddCombatants(
            combatants=[
                build_new_combatant(character)
                for character in stored.campaign.characters.filter(key__in=keys)
            ]
        )
    )
    stored.execute(StartEncounter())


def test_undo_and_redo_cross_rounds_and_a_close_without_rolling(stored, server_rolls):
    states = [stored.state]
    shot = Fire(actor="mara", target="thug")
    for command in (
        shot,
        EndTurn(actor="mara"),
        EndTurn(actor="thug"),
        shot,
        RemoveCombatant(actor="mara"),
        CloseEncounter(),
    ):
        stored.execute(command)
        states.append(stored.state)
    server_rolls()
    for direction, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            step_history(stored, direction)
            assert stored.state == state
        with pytest.raises(IllegalCommandError, match=f"nothing to {direction}"):
            step_history(stored, direction)


def test_a_new_action_clears_the_redo_stack(stored):
    stored.execute(Fire(actor="mara", target="thug"))
    step_history(stored, "undo")
    stored.execute(EndTurn(actor="mara"))
    with pytest.raises(IllegalCommandError, match="nothing to redo"):
        step_history(stored, "redo")


def test_wounds_and_ammunition_persist_into_the_next_encounter(stored, server_rolls):
    server_rolls(hit=[5], damage=[5])
    stored.execute(Fire(actor="mara", target="thug"))
    stored.execute(CloseEncounter())
    start_next_encounter(stored, "mara", "thug")
    assert (
        stored.state.get_combatant("mara").sheet.weapons[0].loaded,
        stored.state.get_combatant("thug").sheet.health,
    ) == (29, 5)


def test_a_campaign_runs_one_encounter_at_a_time(stored):
    with pytest.raises(IllegalCommandError, match="Close “Test fight” first"):
        start_next_encounter(stored, "mara")


def test_undo_never_overwrites_a_sheet_change_made_after_closing(stored):
    stored.execute(Fire(actor="mara", target="thug"))
    stored.execute(CloseEncounter())
    apply_character_command(stored.gm, RestoreCharacter(actor="mara", resupply=True))
    step_history(stored, "undo")
    with pytest.raises(IllegalCommandError, match="changed outside this encounter"):
        step_history(stored, "undo")


def test_a_sheet_edit_during_an_encounter_is_logged_and_can_be_undone(stored):
    apply_character_command(stored.gm, EditSheet(actor="mara", name="Mara", changes={"bs": 70}))
    assert stored.log_entry_count == 2
    step_history(stored, "undo")
    mara = stored.campaign.characters.get(key="mara")
    assert (mara.name, mara.sheet.bs) == ("Mara Voss", 62)


def test_copies_are_numbered_consecutively_and_each_has_its_own_health(stored):
    template = stored.campaign.characters.get(name="Thug", is_template=True)
    for count in (2, 3):
        copies = spawn_from_template(template, count, stored.state)
        stored.execute(AddCombatants(combatants=[build_new_combatant(copy) for copy in copies]))
    stored.execute(EditSheet(actor=copies[0].key, changes={"health": 1}))
    healths = {
        combatant.name: combatant.sheet.health
        for combatant in stored.state.list_combatants()
        if combatant.name[-1].isdigit()
    }
    assert healths == {"Thug 1": 10, "Thug 2": 10, "Thug 3": 1, "Thug 4": 10, "Thug 5": 10}


def test_changed_house_rules_apply_only_to_later_entries(stored):
    entry = stored.execute(Fire(actor="mara", target="thug"))
    stored.campaign.house_rules_data = {"weapon_types": [{"name": "Basic", "medium": -30}]}
    stored.campaign.save()
    del stored.campaign.house_rules
    later = stored.execute(Fire(actor="mara", target="thug"))
    entry.refresh_from_db()
    assert (entry.events[1]["rating"], later.events[1]["rating"]) == (62, 32)
