"""Configurable Pool house rules and their defaults."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from armoury.statlines.dice import Dice
from combat.rules import state

Attribute = Literal["agility", "brawn", "mind"]
PRINTED_MEDIUM_ARMOR = Dice(1, 6)


class OutcomeLadder(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    success_from: Annotated[int, Meta(title="Success from", ge=2, le=6)] = 6
    partial_from: Annotated[int, Meta(title="Partial success from", ge=2, le=6)] = 4
    sixes_for_critical: Annotated[int, Meta(title="Sixes for a critical success", ge=2, le=10)] = 2
    fumble_up_to: Annotated[int, Meta(title="Critical failure when no kept die is over", ge=0, le=5)] = 1
    empty_pool: Annotated[int, Meta(title="Below one die, keep the lowest of", ge=1, le=5)] = 2
    confirm_up_to: Annotated[
        int, Meta(title="With one die or fewer, a firearm's critical failure stands up to", ge=0, le=6)
    ] = 2

    def __post_init__(self) -> None:
        if self.partial_from > self.success_from:
            raise ValueError("A partial success cannot need more than a success.")
        if self.fumble_up_to >= self.partial_from:
            raise ValueError("A critical failure must lie below a partial success.")


class RangeRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    close: Annotated[int, Meta(title="Close", ge=1, le=100_000)] = 5
    near: Annotated[int, Meta(title="Near", ge=1, le=100_000)] = 30
    medium: Annotated[int, Meta(title="Medium", ge=1, le=100_000)] = 100
    far: Annotated[int, Meta(title="Far", ge=1, le=100_000)] = 300
    distant: Annotated[int, Meta(title="Distant", ge=1, le=100_000)] = 1000

    def __post_init__(self) -> None:
        if not self.close < self.near < self.medium < self.far < self.distant:
            raise ValueError("Each range level must reach further than the one before it.")


class ArmorRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    light: Annotated[Dice, Meta(title="Light absorbs")] = Dice(1, 3)
    light_slots: Annotated[int, Meta(title="Light takes slots", ge=0, le=20)] = 1
    medium: Annotated[Dice, Meta(title="Medium absorbs")] = PRINTED_MEDIUM_ARMOR
    medium_slots: Annotated[int, Meta(title="Medium takes slots", ge=0, le=20)] = 2
    heavy: Annotated[Dice, Meta(title="Heavy absorbs")] = Dice(1, 6, 3)
    heavy_slots: Annotated[int, Meta(title="Heavy takes slots", ge=0, le=20)] = 3


class AttackRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    defense_roll: Annotated[bool, Meta(title="Players roll to defend (off: enemies roll to attack)")] = True
    cover_penalties: Annotated[int, Meta(title="Penalties for a target in cover", ge=0, le=3)] = 1
    pinned_penalties: Annotated[
        int, Meta(title="Penalties after taking cover from suppression", ge=0, le=3)
    ] = 1
    throwing: Annotated[Attribute, Meta(title="Throwing rolls")] = "agility"
    melee: Annotated[Attribute, Meta(title="Melee rolls")] = "brawn"
    stun_turns: Annotated[int, Meta(title="Turns lost to Stun", ge=0, le=5)] = 1
    count_up_to: Annotated[int, Meta(title="Count rounds for weapons holding up to", ge=0, le=1000)] = 20


class TurnRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    order_by: Annotated[Attribute, Meta(title="Turns go by the highest")] = "agility"
    actions: Annotated[int, Meta(title="Actions a turn", ge=1, le=20)] = 1
    move: Annotated[int, Meta(title="Feet moved a turn", ge=1, le=1000)] = 30
    slots: Annotated[int, Meta(title="Item slots, before adding Brawn", ge=0, le=100)] = 8
    overload_penalties: Annotated[int, Meta(title="Penalties on Agility when over", ge=0, le=3)] = 1


class D6HouseRules(state.HouseRules, frozen=True, kw_only=True):
    ladder: Annotated[OutcomeLadder, Meta(title="Outcomes")] = OutcomeLadder()
    ranges: Annotated[RangeRules, Meta(title="Range levels, in feet")] = RangeRules()
    armor: Annotated[ArmorRules, Meta(title="Armor")] = ArmorRules()
    attacks: Annotated[AttackRules, Meta(title="Attacks")] = AttackRules()
    turn: Annotated[TurnRules, Meta(title="Turns and carrying")] = TurnRules()
