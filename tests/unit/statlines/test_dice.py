import pytest
from hypothesis import given

from armoury.statlines.dice import Dice, parse_dice
from armoury.statlines.values import ParseError
from tests.support.profile_strategies import dice


@given(dice)
def test_dice_round_trip(roll):
    assert parse_dice(str(roll)) == roll


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1d6 + 2", Dice(1, 6, 2)), ("2d6–1", Dice(2, 6, -1)), ("d3", Dice(1, 3)), ("5.0", Dice(bonus=5))],
)
def test_alternative_spellings_are_parsed(text, expected):
    assert parse_dice(text) == expected


@pytest.mark.parametrize(
    "text", ["Special", "2d", "0d6", "d0", "101d6", "d1001", "1 2d6", "2d6+", "2d6+1d4", "2D6²", "-3", "2.5"]
)
def test_invalid_dice_raise_parse_error(text):
    with pytest.raises(ParseError):
        parse_dice(text)
