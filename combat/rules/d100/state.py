"""D100 encounter and combatant state."""

from typing import Literal, Self, get_args

from msgspec import Struct

from combat.rules.board import MapOverlay, Point
from combat.rules.d100.house_rules import D100HouseRules
from combat.rules.d100.rolls import (
    HitTest,
    get_outcome_probability,
    get_target_number,
    list_automatic_result_modifiers,
)
from combat.rules.d100.sheet import D100Sheet, Weapon
from combat.rules.events import Forecast, Modifier, RollEvent, create_base_modifier
from combat.rules.geometry import line_of_sight
from combat.rules.sheet import Item
from combat.rules.state import Combatant, EncounterState, RollContext

FireMode = Literal["single", "semi", "full"]
Pace = Literal["still", "crawl", "walk", "run", "sprint", "faster"]
PACES: tuple[Pace, ...] = get_args(Pace)
PACE_LABELS = {
    "crawl": "crawling",
    "walk": "walking",
    "run": "running",
    "sprint": "sprinting",
    "faster": "speeding",
}


class AimState(Struct, frozen=True, forbid_unknown_fields=True):
    target_id: str
    weapon_id: str


class OverwatchState(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An active overwatch. On a map, its area is the circle of diameter `width` around `centre`."""

    weapon_id: str
    mode: FireMode
    shots: int
    area_name: str
    centre: Point | None = None
    width: float = 0


class D100Combatant(Combatant["D100State"], kw_only=True):
    sheet: D100Sheet
    pace: Pace = "still"  # fastest pace since the start of this combatant's last turn
    last_seen_pace: Pace | None = None  # `pace` as players know it; set only while `is_unseen`
    aim: AimState | None = None
    rested_weapon_id: str = ""
    braced_weapon_id: str = ""
    overwatch: OverwatchState | None = None
    fired_blind: bool = False
    nerve_failed_round: int = 0
    last_parry_round: int = 0
    recharge_ready_rounds: dict[str, int] = {}  # weapon id -> first round in which it can fire

    @property
    def apparent_pace(self) -> Pace:
        return (self.last_seen_pace or "still") if self.is_unseen else self.pace

    def copy_last_seen_fields(self, player_copy: Self) -> None:
        player_copy.pace = player_copy.last_seen_pace = self.apparent_pace

    def begin_turn(self, state: D100State) -> str:
        self.remaining_actions = self.sheet.actions or state.house_rules.turn.actions
        self.pace = "still"
        self.last_seen_pace = "still" if self.is_unseen else None
        if state.house_rules.turn.overwatch_lapses:
            self.overwatch = None
        return ""

    def list_statuses(self, state: D100State) -> list[str]:
        held_weapons = self.sheet.held_weapons
        statuses = {
            "aiming": self.aim,
            "rested": self.rested_weapon_id,
            "braced": self.braced_weapon_id,
            "overwatch": self.overwatch,
            "in smoke": any(cloud.covers(self) for cloud in state.list_smoke_clouds()),
            "jammed": any(weapon.jammed for weapon in held_weapons),
            "recharging": any(
                self.recharge_ready_rounds.get(weapon.id, 0) > state.round for weapon in held_weapons
            ),
            "nerve failed": self.nerve_failed_round and self.nerve_failed_round == state.round,
            PACE_LABELS.get(self.pace, ""): self.pace != "still",
        }
        return [status for status, is_active in statuses.items() if is_active]

    def list_map_overlays(self, state: D100State) -> list[MapOverlay]:
        overlays = []
        if self.aim and (target := state.combatants.get(self.aim.target_id)):
            overlays.append(MapOverlay("aim", (self.position, target.position)))
        if self.overwatch and (centre := self.overwatch.centre):
            overlays += [
                MapOverlay("aim", (self.position, centre)),
                MapOverlay("zone", (centre,), self.overwatch.width / 2),
            ]
        return overlays

    def on_other_action(self) -> None:
        self.aim, self.fired_blind = None, False

    def on_weapon_change(self) -> None:
        self.aim, self.rested_weapon_id, self.braced_weapon_id, self.overwatch = None, "", "", None

    def on_move(self) -> None:
        super().on_move()
        self.on_other_action()
        self.rested_weapon_id = self.braced_weapon_id = ""

    def on_resupply(self, weapon: Item) -> None:
        self.recharge_ready_rounds.pop(weapon.id, None)

    def on_visibility_change(self, state: D100State) -> None:
        self.last_seen_pace = (self.last_seen_pace or self.pace) if self.is_unseen else None
        if self.aim:
            target = state.combatants.get(self.aim.target_id)
            if (
                not target
                or (target.hidden and not self.hidden)
                or not line_of_sight.can_see(state, self, target)
            ):
                self.aim = None


class D100State(EncounterState[D100Combatant], kw_only=True):
    unit = "yd"
    cover_choices = (("", "None"), ("light", "Light"), ("heavy", "Heavy"), ("fortified", "Fortified"))
    characteristics = (
        ("bs", "Ballistic Skill"),
        ("weapon_skill", "Weapon Skill"),
        ("strength", "Strength"),
        ("initiative", "Initiative"),
        ("nerve", "Nerve"),
        ("willpower", "Willpower"),
    )
    max_bonus = 100
    default_grid_size = 2
    default_smoke_modifier = -20

    house_rules: D100HouseRules

    def roll_test(
        self,
        context: RollContext[D100State],
        combatant: D100Combatant,
        characteristic: str,
        gm_modifiers: list[Modifier],
    ) -> bool:
        forecast = self.forecast_test(combatant, characteristic, gm_modifiers)
        return self.roll_forecast(context, combatant, forecast)

    def roll_forecast(
        self, context: RollContext[D100State], combatant: D100Combatant, forecast: Forecast
    ) -> bool:
        """Roll the test that `forecast` describes and return whether it passed."""
        chance = get_target_number(forecast.modifiers)
        roll = context.roll_dice("test", forecast.label, combatant, 1, 100)
        passed = HitTest(chance, self.house_rules.automatic).get_outcome(roll.faces[0]) == "hit"
        outcome = "passed" if passed else "failed"
        context.events.append(
            RollEvent(
                combatant.id,
                forecast.label,
                roll,
                chance,
                forecast.chance,
                forecast.modifiers,
                outcome,
                passed,
            )
        )
        return passed

    def forecast_test(
        self, combatant: D100Combatant, characteristic: str, gm_modifiers: list[Modifier]
    ) -> Forecast:
        name = dict(self.characteristics)[characteristic]
        modifiers = [
            create_base_modifier(name, getattr(combatant.sheet, characteristic), "tests"),
            *gm_modifiers,
        ]
        modifiers += list_automatic_result_modifiers(self.house_rules.automatic)
        chance = get_target_number(modifiers)
        pass_probability = get_outcome_probability(HitTest(chance, self.house_rules.automatic), "hit")
        return Forecast(f"{name} test", pass_probability, modifiers, f"{chance} or under")

    def get_turn_priority(self, combatant: D100Combatant) -> int:
        priority: int = getattr(combatant.sheet, self.house_rules.turn.order_by)
        return priority

    def is_one_handed(self, weapon: Item) -> bool:
        assert isinstance(weapon, Weapon)
        weapon_type = self.house_rules.find_weapon_type(weapon.profile.type)
        return weapon_type.one_handed if weapon_type else weapon.profile.is_thrown
