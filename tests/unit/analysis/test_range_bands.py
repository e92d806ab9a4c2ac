import pytest

from armoury.statlines.starter import load_starter_items
from combat.analysis.range_bands import RangeBandCalculator
from combat.rules.registry import SYSTEMS


def compute_bands(system_key, weapon, armour=None, use_best_plan=False, **sheet):
    system, items = SYSTEMS[system_key], load_starter_items(system_key)
    profiles = items[weapon].profile, armour and items[armour].profile
    return list(
        RangeBandCalculator(
            system, system.house_rules_type(), system.sheet_type(**sheet), *profiles
        ).iter_bands(use_best_plan=use_best_plan)
    )


def test_each_range_band_has_its_own_odds():
    bands = compute_bands("d100", "Laspistol", bs=50)
    assert [(band.end, band.odds.any_hit) for band in bands] == [(10, 0.6), (20, 0.5), (50, 0.3), (100, 0.15)]
    assert bands[1].odds.mean_damage == pytest.approx(3.5)


def test_melee_weapon_has_one_band_up_to_reach():
    assert [(band.end, band.odds.any_hit) for band in compute_bands("d100", "Cutlass", ws=40)] == [(2, 0.4)]


def test_armour_lowers_damage_and_a_burst_raises_it():
    plain, armoured, burst = (
        compute_bands("d100", "Dock carbine", *arguments)[0].odds.mean_damage
        for arguments in ((), ("Flak vest",), (None, True))
    )
    assert armoured < plain < burst


@pytest.mark.parametrize("system_key", SYSTEMS)
@pytest.mark.parametrize("use_best_plan", [False, True])
def test_every_starter_weapon_has_exact_odds(system_key, use_best_plan):
    for name in (name for name, item in load_starter_items(system_key).items() if item.kind == "weapon"):
        bands = compute_bands(system_key, name, use_best_plan=use_best_plan)
        assert bands, name
        assert not any(band.odds.is_estimate for band in bands), name
