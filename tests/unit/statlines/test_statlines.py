import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from armoury import statlines
from armoury.statlines import StatlineError
from tests.support.armoury_samples import CARBINE, QUAY_PISTOL
from tests.support.profile_strategies import PROFILES

BASES = {"d100": QUAY_PISTOL, "d6": CARBINE}


def parse_weapon(system, overrides):
    return statlines.parse_statline(system, "weapon", BASES[system] | overrides)


@pytest.mark.parametrize(("system", "kind"), PROFILES)
@settings(max_examples=60)
@given(data=st.data())
def test_statline_round_trips(system, kind, data):
    profile = data.draw(PROFILES[system, kind])
    assert statlines.parse_statline(system, kind, statlines.format_cells(system, kind, profile)) == profile


@pytest.mark.parametrize("system", BASES)
@given(data=st.data(), text=st.text("0123456789dDxX_()/-+., SsemiautoflR²", max_size=12) | st.text())
def test_arbitrary_text_round_trips_or_raises_error(system, data, text):
    column = data.draw(st.sampled_from(list(BASES[system])))
    try:
        profile = parse_weapon(system, {column: text})
    except StatlineError as error:
        errors = error.errors
    else:
        assert parse_weapon(system, statlines.format_cells(system, "weapon", profile)) == profile
        return
    assert all(error.hint for error in errors)


@pytest.mark.parametrize(
    ("system", "column", "input_text", "expected"),
    [
        (
            "d100",
            "Mode",
            "full-auto(10) / SINGLE SHOT / semi automatic (2-6)",
            "Single, Semi-auto (2/6), Full auto (10)",
        ),
        ("d100", "Mode", "Semi-auto (4/4) and fully automatic (4/10)", "Semi-auto (4), Full auto (4/10)"),
        ("d100", "Cap.", "-8", "(8)"),
        ("d100", "Cap.", "1,200", "1200"),
        ("d100", "Reload", "Recharge 2", "_2_"),
        ("d100", "Reload", "2 (recharge)", "_2_"),
        ("d100", "Reload", "−2", "(2)"),
        ("d100", "Reload", "x", "X"),
        ("d100", "Short", "9 yds.", "9"),
        ("d100", "Long", "４０", "40"),
        ("d100", "Type", "PISTOL", "Pistol"),
        ("d100", "Type", "Sniper  rifle", "Sniper rifle"),
        ("d6", "Attributes", "recoil; reload 6; single shot; ranged 1h", "1H, Ranged, SS, Reload 6, Recoil"),
        ("d6", "Attributes", "2H, Stun", "2H, Stun"),
        ("d6", "Feed", "Tube", "loose"),
        ("d6", "Range", "FAR", "Far"),
        ("d6", "Blast", "N/A", ""),
    ],
)
def test_alternative_spellings_are_parsed(system, column, input_text, expected):
    assert (
        statlines.format_cells(system, "weapon", parse_weapon(system, {column: input_text}))[column]
        == expected
    )


@pytest.mark.parametrize(
    ("system", "column", "input_text", "hint"),
    [
        ("d100", "Mode", "Semi-auto", "Semi-auto (2/6)"),
        ("d100", "Mode", "Semi-auto (6/2)", "smaller number first"),
        ("d100", "Mode", "Full auto (101)", "up to 100 shots"),
        ("d100", "Mode", "Semi (2), Semi (4)", "each mode once"),
        ("d100", "Medium", "5", "as far as short range (9)"),
        ("d100", "Long", "1.200", "whole number of yards"),
        ("d100", "Long", "40 m", "whole number of yards"),
        ("d100", "Cap.", "0", "from 1 to 10,000"),
        ("d100", "Reload", "soon", "X for a one-shot weapon"),
        ("d100", "Ammo", "", "Name the ammunition"),
        ("d100", "Weapon", "x" * 101, "at most 100 characters"),
        ("d6", "Attributes", "2H, Ranged, Shiny", "“shiny” is not an attribute"),
        ("d6", "Attributes", "1H, 2H", "not both"),
        ("d6", "Attributes", "2H, Ranged, SA", "how many rounds"),
        ("d6", "Feed", "", "magazine, revolver"),
        ("d6", "Range", "Yonder", "Close, Near, Medium, Far or Distant"),
    ],
)
def test_error_has_column_value_and_hint(system, column, input_text, hint):
    with pytest.raises(StatlineError) as exception_info:
        parse_weapon(system, {column: input_text})
    [error] = exception_info.value.errors
    assert (error.column, error.value) == (column, input_text)
    assert hint in error.hint


def test_all_invalid_columns_are_reported():
    with pytest.raises(StatlineError) as exception_info:
        parse_weapon("d100", {"Damage": "lots", "Enc.": ""})
    assert [error.column for error in exception_info.value.errors] == ["Damage", "Enc."]


def test_summary_omits_empty_columns():
    assert statlines.format_summary("d6", "weapon", parse_weapon("d6", {})) == (
        "Rifles · Far range · D6+2 · 2H, Ranged, SA, Reload 10 · magazine"
    )
