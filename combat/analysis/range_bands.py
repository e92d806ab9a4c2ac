"""Attack odds as a function of distance, computed by running the rules on a two-combatant state."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

from msgspec.structs import replace

from armoury.statlines.profile import Profile
from combat.rules import engine
from combat.rules.commands.base import Command
from combat.rules.commands.inventory import add_to_inventory
from combat.rules.commands.targeting import TargetedAction
from combat.rules.commands.turns import StartEncounter
from combat.rules.dice import RandomDiceSource
from combat.rules.engine import rank_attack_plans
from combat.rules.form_schema import FormBuilder
from combat.rules.odds import Odds
from combat.rules.sheet import MAX_HEALTH, Sheet
from combat.rules.state import MAX_DISTANCE, HouseRules
from combat.rules.system import RuleSystem


@dataclass(frozen=True, slots=True)
class RangeBand:
    """The distances in (`start`, `end`], over which `odds` is constant."""

    start: int
    end: int
    odds: Odds
    plan_label: str


class RangeBandCalculator:
    """Computes range bands for one weapon against a stationary target with no cover and MAX_HEALTH."""

    def __init__(
        self,
        system: RuleSystem,
        house_rules: HouseRules,
        shooter: Sheet,
        weapon: Profile,
        armour: Profile | None,
    ) -> None:
        shooter = replace(
            shooter,
            health=shooter.max_health,
            weapons=[],
            held_weapon_ids=[],
            loose_rounds={},
            resupply_rounds={},
        )
        target = system.sheet_type(health=MAX_HEALTH, max_health=MAX_HEALTH)
        add_to_inventory(shooter, "weapon", weapon, "", 0, house_rules)
        if armour:
            add_to_inventory(target, "armour", armour, "", 1, house_rules)
        state, combatant_type = system.create_state(house_rules), system.combatant_type
        state.combatants = {
            "shooter": combatant_type(
                id="shooter", name="Shooter", sheet=shooter, role="player", side="party"
            ),
            "target": combatant_type(id="target", name="Target", sheet=target, role="scenery"),
        }
        state.turn_order = ["shooter"]
        state.opening_range = 1  # a melee attack is offered only within reach
        self.system, self.state = (
            system,
            engine.resolve_command(system, state, StartEncounter(), RandomDiceSource(Random(0))).state,
        )
        self.shooter = self.state.get_combatant("shooter")
        self.shooter.remaining_actions = 1

    def iter_bands(self, *, use_best_plan: bool) -> Iterator[RangeBand]:
        """Yield bands for the form's default attack or, with `use_best_plan`, the best one-action plan."""
        start = 0
        for end in self._iter_band_limits():
            attack = self._build_attack(end)
            if (
                attack
                and not engine.get_validation_error(self.state, attack)
                and (odds := attack.compute_odds(self.state))
            ):
                plans = rank_attack_plans(self.system, self.state, attack) if use_best_plan else []
                plan = next(
                    (candidate for candidate in plans if type(candidate.first_command) is type(attack)), None
                )
                yield (
                    RangeBand(start, end, plan.odds, plan.label) if plan else RangeBand(start, end, odds, "")
                )
            start = end

    def _build_attack(self, distance: int) -> Command | None:
        for action_type in self.system.actions:
            if issubclass(action_type, TargetedAction):
                option = engine.build_option(
                    action_type, self.state, self.shooter, FormBuilder({"distance": distance})
                )
                if option:
                    return option.command
        return None

    def _iter_band_limits(self) -> Iterator[int]:
        """Return each distance after which the attack's forecasts change, found by bisection."""
        attack = self._build_attack(0)

        @cache
        def get_forecasts(distance: int) -> object:
            return attack and engine.preview_command(self.state, replace(attack, distance=distance))[0]

        def bisect(low: int, high: int) -> Iterator[int]:
            if get_forecasts(low) == get_forecasts(high):
                return
            if high == low + 1:
                yield low
                return
            yield from bisect(low, (low + high) // 2)
            yield from bisect((low + high) // 2, high)

        return bisect(0, MAX_DISTANCE)
