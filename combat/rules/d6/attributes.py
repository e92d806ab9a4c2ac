"""Explanations of weapon attributes, shown on sheets."""

from armoury.statlines.d6.profiles import Attributes, Tag
from combat.rules.d6.house_rules import D6HouseRules
from combat.rules.formatting import format_count

TAG_EXPLANATIONS: dict[Tag, str] = {
    "1H": "Takes one hand.",
    "2H": "Takes both hands.",
    "Ranged": "Shot or thrown, not swung.",
    "SS": "Single-shot: one attack spends one round.",
    "SA": "Semi-auto: one attack spends one round.",
    "FA": "Full auto: a hit offers a second attack, and a miss can empty the weapon.",
    "AP": "Armor-piercing: armor absorbs none of its damage.",
    "Sm": "Small: fills a quarter of an item slot.",
    "Lg": "Large: fills two item slots.",
    "Stun": "Damage that gets past armor costs the target {stun_turns} (house rule).",
    "Heavy": "Attacks lose one die if Brawn is under 2.",
    "Recoil": "Attacks lose one die if Agility is under 1.",
    "Suppress": "Can fire on an area, where enemies take cover or risk a hit.",
}


def explain_attributes(attributes: Attributes, house_rules: D6HouseRules) -> tuple[tuple[str, str], ...]:
    """Return a (name, explanation) pair for each of `attributes`."""
    stun_turns = format_count(house_rules.attacks.stun_turns, "turn")
    explanations: list[tuple[str, str]] = [
        (tag, TAG_EXPLANATIONS[tag].format(stun_turns=stun_turns)) for tag in attributes.tags
    ]
    if capacity := attributes.capacity:
        explanations.append((f"Reload {capacity}", f"Holds {format_count(capacity, 'round')}."))
    return tuple(explanations)
