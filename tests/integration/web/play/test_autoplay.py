"""Play enemies plans outside the write transaction, so other requests can commit between its steps."""

import pytest
from django.db import connection

from combat.encounters.models import LogEntry
from combat.rules.commands.gm import AddNote
from combat.rules.commands.inventory import EditSheet
from combat.web.play import autoplay
from tests.support.encounters import StoredEncounter


@pytest.fixture
def stored_encounter(gm):
    stored_encounter = StoredEncounter(gm, "d100", ["Mara Voss", "Thug"])
    stored_encounter.execute(EditSheet(actor="mara", changes={"health": 500, "max_health": 500}))
    stored_encounter.open_gm_page().press("end_turn")
    return stored_encounter


@pytest.fixture
def run_while_planning(monkeypatch):
    """`run_while_planning(index, callback)` calls `callback` once, while the step at `index` is planned."""
    suggest_command, callbacks, planned_states = autoplay.suggest_command, {}, []

    def plan_step(tactics, state):
        planned_states.append(state)
        callbacks.pop(len(planned_states) - 1, lambda: None)()
        return suggest_command(tactics, state)

    monkeypatch.setattr(autoplay, "suggest_command", plan_step)
    return callbacks.__setitem__


def play_enemies(stored_encounter):
    return autoplay.play_enemies(stored_encounter.encounter, stored_encounter.gm, "form key")[1]


@pytest.mark.django_db(transaction=True)
def test_no_transaction_is_open_while_planning(stored_encounter, run_while_planning):
    in_transaction = []
    for index in (0, 1):
        run_while_planning(index, lambda: in_transaction.append(connection.in_atomic_block))
    stored_encounter.open_gm_page().post(do="play_enemies")
    assert in_transaction == [False, False]


def test_step_is_replanned_after_concurrent_action(stored_encounter, run_while_planning):
    stored_encounter.encounter.refresh_from_db()
    run_while_planning(0, lambda: stored_encounter.execute(AddNote(text="Lights out")))
    play_enemies(stored_encounter)
    assert stored_encounter.state.active_combatant.id == "mara"


def test_concurrent_undo_stops_autoplay(stored_encounter, run_while_planning):
    stored_encounter.encounter.refresh_from_db()
    run_while_planning(1, lambda: stored_encounter.open_gm_page().post(do="undo"))
    play_enemies(stored_encounter)
    assert stored_encounter.encounter.entries.latest("number").kind == LogEntry.Kind.UNDO
    assert stored_encounter.state.active_combatant.id == "thug"


def test_duplicate_request_executes_once(stored_encounter, run_while_planning):
    stored_encounter.encounter.refresh_from_db()
    last_entries = []
    run_while_planning(0, lambda: last_entries.append(play_enemies(stored_encounter)))
    assert play_enemies(stored_encounter).idempotency_key == "form key"
    assert [stored_encounter.encounter.entries.latest("number")] == last_entries
