"""The configurable D100 house rules and their defaults."""

from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta, Struct

from armoury.statlines.dice import Dice
from combat.rules import state


class WeaponType(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(title="Type", min_length=1, max_length=40)]
    short: Annotated[int, Meta(title="Short", ge=-100, le=100)] = 0
    medium: Annotated[int, Meta(title="Medium", ge=-100, le=100)] = 0
    long: Annotated[int, Meta(title="Long", ge=-100, le=100)] = 0
    one_handed: Annotated[bool, Meta(title="One-handed")] = False


class BurstRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    min_full_auto_shots: Annotated[
        int, Meta(title="Fewest shots on full auto with one number", ge=1, le=100)
    ] = 2
    fire_what_is_left: Annotated[bool, Meta(title="A weapon with too few rounds fires what it has")] = True
    group_width: Annotated[int, Meta(title="Width of a target group (yards)", ge=1, le=1000)] = 10


class BlastRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    scatter_sides: Annotated[
        int, Meta(title="Sides of the die for a miss's scatter, in yards", ge=2, le=20)
    ] = 6
    thrown_short: Annotated[int, Meta(title="Thrown, at short range", ge=-100, le=100)] = 0
    thrown_medium: Annotated[int, Meta(title="Thrown, at medium range", ge=-100, le=100)] = -10
    thrown_long: Annotated[int, Meta(title="Thrown, at long range", ge=-100, le=100)] = -20


class CarryingRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    times_strength: Annotated[int, Meta(title="Encumbrance limit, in multiples of Strength", ge=1, le=20)] = 2
    forbids_sprinting: Annotated[bool, Meta(title="No sprinting over the limit")] = True
    arm_percent: Annotated[int, Meta(title="An arm's Strength, in percent of Strength", ge=1, le=100)] = 50


class HitLocationRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    head: Annotated[int, Meta(title="Head, up to", ge=0, le=100)] = 10
    right_arm: Annotated[int, Meta(title="Right arm, up to", ge=0, le=100)] = 20
    left_arm: Annotated[int, Meta(title="Left arm, up to", ge=0, le=100)] = 30
    torso: Annotated[int, Meta(title="Torso, up to", ge=0, le=100)] = 70
    right_leg: Annotated[int, Meta(title="Right leg, up to (the rest is the left leg)", ge=0, le=100)] = 85

    def __post_init__(self) -> None:
        if not self.head <= self.right_arm <= self.left_arm <= self.torso <= self.right_leg:
            raise ValueError("Each hit location must end no lower than the one before it.")


class CoverRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    light: Annotated[int, Meta(title="Light cover takes off", ge=0, le=100)] = 2
    heavy: Annotated[int, Meta(title="Heavy cover takes off", ge=0, le=100)] = 5
    fortified: Annotated[int, Meta(title="Fortified cover takes off", ge=0, le=100)] = 10
    exposes_head: Annotated[bool, Meta(title="The head (after blind fire, the arms) gets no cover")] = True


class MeleeRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    reach: Annotated[int, Meta(title="Reach (yards)", ge=1, le=20)] = 2
    unarmed_damage: Annotated[Dice, Meta(title="Damage of bare hands")] = Dice(1, 3)
    charge: Annotated[bool, Meta(title="A charge runs and strikes in one action")] = True
    charge_bonus: Annotated[int, Meta(title="Modifier to hit on a charge", ge=-100, le=100)] = 10
    parry: Annotated[bool, Meta(title="A melee weapon parries the first melee hit of a round")] = True
    parry_halved: Annotated[bool, Meta(title="A parry tests half of Weapon Skill")] = True


class TurnRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    order_by: Annotated[
        Literal["initiative", "nerve", "willpower", "strength"], Meta(title="Turns go by the highest")
    ] = "initiative"
    actions: Annotated[int, Meta(title="Actions a turn", ge=1, le=20)] = 3
    crawl: Annotated[int, Meta(title="Yards an action, crawling", ge=1, le=100)] = 2
    walk: Annotated[int, Meta(title="Yards an action, walking", ge=1, le=100)] = 4
    run: Annotated[int, Meta(title="Yards an action, running", ge=1, le=100)] = 6
    sprint: Annotated[int, Meta(title="Yards an action, sprinting", ge=1, le=100)] = 10
    overwatch_cost: Annotated[int, Meta(title="Actions to set overwatch", ge=0, le=3)] = 1
    overwatch_ends_turn: Annotated[bool, Meta(title="Setting overwatch ends the turn")] = True
    overwatch_lapses: Annotated[bool, Meta(title="Overwatch lapses at the next turn")] = True


class AutomaticResults(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    on: Annotated[bool, Meta(title="Use automatic results")] = False
    passes_up_to: Annotated[int, Meta(title="Always passes up to", ge=0, le=50)] = 5
    fails_from: Annotated[int, Meta(title="Always fails from", ge=51, le=100)] = 96


class AbilityRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    hipshooting: Annotated[bool, Meta(title="Hipshooting: running does not halve the chance")] = True
    deadeye: Annotated[int, Meta(title="Deadeye Shot: further bonus when aimed", ge=0, le=100)] = 10
    shoot_to_maim: Annotated[bool, Meta(title="Shoot to Maim: a shot placed at a limb is not halved")] = True


class D100HouseRules(state.HouseRules, frozen=True, kw_only=True):
    weapon_types: Annotated[
        tuple[WeaponType, ...], Meta(title="Range modifiers and hands", max_length=50)
    ] = (
        WeaponType(name="Pistol", short=10, long=-20, one_handed=True),
        WeaponType(name="Basic", short=10, long=-10),
        WeaponType(name="Heavy", short=-10),
    )
    bursts: Annotated[BurstRules, Meta(title="Bursts")] = BurstRules()
    blasts: Annotated[BlastRules, Meta(title="Blasts and throwing")] = BlastRules()
    carrying: Annotated[CarryingRules, Meta(title="Carrying")] = CarryingRules()
    locations: Annotated[HitLocationRules, Meta(title="Hit locations")] = HitLocationRules()
    cover: Annotated[CoverRules, Meta(title="Cover")] = CoverRules()
    melee: Annotated[MeleeRules, Meta(title="Hand to hand")] = MeleeRules()
    turn: Annotated[TurnRules, Meta(title="Turns and movement")] = TurnRules()
    automatic: Annotated[AutomaticResults, Meta(title="Automatic results")] = AutomaticResults()
    abilities: Annotated[AbilityRules, Meta(title="Named abilities")] = AbilityRules()

    def find_weapon_type(self, name: str) -> WeaponType | None:
        key = _normalize_name(name)
        return next(
            (weapon_type for weapon_type in self.weapon_types if _normalize_name(weapon_type.name) == key),
            None,
        )

    def list_conflicts(self) -> dict[str, str]:
        for weapon_type in self.weapon_types:
            if (first := self.find_weapon_type(weapon_type.name)) and first is not weapon_type:
                return {
                    "weapon_types": f"“{first.name}” and “{weapon_type.name}” are the same weapon type: "
                    "case and spacing are ignored. Rename or remove one."
                }
        return {}


@lru_cache(256)
def _normalize_name(name: str) -> str:
    return " ".join(name.split()).casefold()
