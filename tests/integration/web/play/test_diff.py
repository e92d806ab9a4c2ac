"""The updates that a live client receives after a change."""

import pytest

from combat.encounters.writer import CommitResult
from combat.rules.commands.gm import AdjustCombatant
from combat.rules.commands.participants import RemoveCombatant
from combat.web.live.diff import ClientDiffState
from combat.web.live.rendering import EncounterRenderer


@pytest.fixture
def execute_and_diff(d100):
    """Return a function that executes a command and returns the update for an up-to-date client."""
    diff_state = ClientDiffState("")
    diff_state.build_update(EncounterRenderer.for_current_encounter(d100.campaign), d100.gm)

    def execute_and_diff(command):
        d100.execute(command)
        return diff_state.build_update(EncounterRenderer.for_current_encounter(d100.campaign), d100.gm)

    return execute_and_diff


def test_update_contains_only_changed_row(execute_and_diff):
    assert execute_and_diff(AdjustCombatant(actor="thug", health=3)).fragments.keys() == {
        "row-thug",
        "result",
    }


def test_merged_update_keeps_fragment_order(execute_and_diff):
    first = execute_and_diff(RemoveCombatant(actor="idris"))
    second = execute_and_diff(AdjustCombatant(actor="thug", health=3))
    third = execute_and_diff(RemoveCombatant(actor="gang"))
    assert [name for name in first.merge(second).fragments if name != "result"] == ["order", "row-thug"]
    merged = first.merge(second).merge(third).fragments
    assert [name for name in merged if name != "result"] == ["row-thug", "order"]
    assert "Gang boss" not in merged["order"]


def test_commit_result_is_used_only_while_latest(d100, django_assert_num_queries):
    with d100.lock() as writer:
        commit_result = CommitResult(writer.execute(AdjustCombatant(actor="thug", health=3)), writer.state)
    with django_assert_num_queries(2):
        actual = EncounterRenderer.for_current_encounter(d100.campaign, commit_result).render_page(d100.gm)
    assert actual == EncounterRenderer.for_current_encounter(d100.campaign).render_page(d100.gm)
    d100.execute(AdjustCombatant(actor="thug", health=1))
    assert EncounterRenderer.for_current_encounter(d100.campaign, commit_result).render_page(
        d100.gm
    ) == EncounterRenderer.for_current_encounter(d100.campaign).render_page(d100.gm)
