import pytest

from combat.rules.dice import DiceRequest, ManualRollRequired, ReplayDiceSource, parse_faces
from combat.rules.exceptions import IllegalCommandError
from tests.support.scenarios import Scenario, ScriptedDiceSource

BURST = DiceRequest("hit", "Roll to hit", "Hero", 1, 100, remaining_dice_count=3)


def test_parse_faces_accepts_separators_and_leading_zeros():
    assert [die.face for die in parse_faces("7, 07 00;100", BURST)] == [7, 7, 100, 100]


@pytest.mark.parametrize("text", ["101", "0", "-1", "six", "", "1 2 3 4 5", "9" * 5000])
def test_parse_faces_rejects_invalid_input(text):
    with pytest.raises(IllegalCommandError):
        parse_faces(text, BURST)


def test_burst_requests_all_hit_rolls_then_damage():
    scenario = Scenario("d100").add_hero("Dock carbine").add_combatant("Thug").start()
    burst, manual_dice, requests = scenario.build_option("fire", mode="semi", shots=3).command, [], []
    for text in ("99 01 99", "4"):
        with pytest.raises(ManualRollRequired) as raised:
            scenario.resolve(burst, ReplayDiceSource(manual_dice, ScriptedDiceSource(), lambda request: True))
        requests.append(
            (
                raised.value.request.purpose,
                raised.value.request.count + raised.value.request.remaining_dice_count,
            )
        )
        manual_dice += parse_faces(text, raised.value.request)
    assert requests == [("hit", 3), ("damage", 1)]
    assert (
        scenario.resolve(burst, ReplayDiceSource(manual_dice, ScriptedDiceSource(), lambda request: True))
        .damage_events[0]
        .roll.is_manual
    )
