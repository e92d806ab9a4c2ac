"""Hypothesis strategies for valid profiles."""

from typing import get_args

from hypothesis import strategies as st

from armoury.statlines import d6, d100
from armoury.statlines.dice import Dice
from armoury.statlines.values import is_empty, normalize_whitespace, parse_paragraphs

characters = st.characters(exclude_categories=["Cs", "Co"], exclude_characters="\ufffd")
special_strings = st.sampled_from(
    ["=SUM(A1)", "'=1", "+1", "@home", "-2 gun", 'a "b", c', "a;b|c", "007", "1/2", "Ünï"]
)
names = (
    (special_strings | st.text(characters, max_size=20))
    .map(normalize_whitespace)
    .filter(lambda text: not is_empty(text))
)
notes = st.just("") | st.lists(names, max_size=3).map("\n".join).map(parse_paragraphs)
points = st.integers(0, 1000)

dice = st.builds(Dice, bonus=points) | st.builds(
    Dice, st.integers(1, 100), st.integers(1, 1000), st.integers(-1000, 1000)
)
bursts = st.lists(st.integers(1, 100), min_size=2, max_size=2).map(lambda pair: d100.Burst(*sorted(pair)))
modes = st.builds(
    d100.Modes,
    st.booleans(),
    st.none() | bursts,
    st.none() | bursts | st.builds(d100.Burst, st.none(), st.integers(2, 100)),
).filter(lambda modes: modes != d100.Modes())
reloads = st.just(d100.Reload("never")) | st.builds(
    d100.Reload, st.sampled_from(["magazine", "loose", "recharge"]), st.integers(1, 100)
)
tags = st.sets(st.sampled_from(get_args(d6.Tag))).filter(lambda tags: not {"1H", "2H"} <= tags)


def build_profile_strategy(profile, **fields):
    return st.builds(profile, name=names, notes=notes, **fields)


def build_d100_weapon_strategy(bands):
    short, medium, long = map(st.just, sorted(bands))
    return build_profile_strategy(
        d100.Weapon,
        type=st.sampled_from(["Pistol", "Basic", "Heavy", "Sniper rifle"]),
        short=short,
        medium=medium,
        long=long,
        modes=modes,
        damage=dice,
        capacity=st.builds(d100.Capacity, st.integers(1, 10_000), st.booleans()),
        ammo=names,
        reload=reloads,
        encumbrance=points,
    )


def build_d6_weapon_strategy(tags):
    in_order = tuple(tag for tag in get_args(d6.Tag) if tag in tags)
    unless_ranged = st.nothing() if "Ranged" in tags else st.none()
    return build_profile_strategy(
        d6.Weapon,
        skill=st.sampled_from(["Pistols", "Heavy weapons", "Flamers"]),
        damage=dice,
        attributes=st.builds(d6.Attributes, st.just(in_order), unless_ranged | st.integers(1, 10_000)),
        feed=unless_ranged | st.sampled_from(get_args(d6.Feed)),
        blast=st.none() | st.integers(1, 10_000),
        ammo=st.just("") | names,
    )


PROFILES = {
    ("d100", "weapon"): st.lists(st.integers(1, 100_000), min_size=3, max_size=3).flatmap(
        build_d100_weapon_strategy
    ),
    ("d100", "armour"): build_profile_strategy(
        d100.Armour, head=points, torso=points, arms=points, legs=points, encumbrance=points
    ),
    ("d100", "ammunition"): build_profile_strategy(d100.Ammunition, encumbrance=st.just(0) | points),
    ("d100", "gear"): build_profile_strategy(d100.Gear, encumbrance=points),
    ("d6", "weapon"): tags.flatmap(build_d6_weapon_strategy),
    ("d6", "armour"): build_profile_strategy(d6.Armour),
    ("d6", "ammunition"): build_profile_strategy(d6.Ammunition),
    ("d6", "gear"): build_profile_strategy(d6.Gear, size=st.sampled_from(get_args(d6.Size))),
}
