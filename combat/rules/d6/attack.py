"""The Attack action (ranged, automatic, thrown or melee) and the Defend roll that can replace its roll."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from combat.rules.board import MapOverlay, Point
from combat.rules.commands import map_overlays
from combat.rules.commands.base import Command, CommandContext, create_choice
from combat.rules.commands.equipped_weapons import (
    add_weapon_field,
    get_held_weapon,
    get_weapon,
    sort_by_readiness,
)
from combat.rules.commands.smoke import add_smoke_cloud
from combat.rules.commands.targeting import (
    TargetedAction,
    add_group_field,
    add_sightline_fields,
    add_target_field,
    list_friendly_fire_warnings,
    list_target_candidates,
    log_attack,
    log_friendly_fire,
)
from combat.rules.d6 import ammunition, damage, rolls
from combat.rules.d6.malfunctions import apply_malfunction
from combat.rules.d6.modifiers import (
    get_effective_range,
    get_max_range,
    list_attack_modifiers,
    list_defense_modifiers,
)
from combat.rules.d6.odds import (
    WeaponDamageCalculator,
    combine_two_attacks,
    compute_defense_odds,
    sum_damage_probability,
)
from combat.rules.d6.rolls import Outcome
from combat.rules.d6.sheet import Weapon
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.events import Forecast, Modifier, format_with_modifiers, sum_modifiers
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.blast import list_explosion_warnings, partition_by_blast
from combat.rules.geometry.line_of_sight import Sightline
from combat.rules.odds import Branch, Odds
from combat.rules.state import Prompt


class Attack(TargetedAction[D6State, D6Combatant], kw_only=True, tag="attack"):
    label = "Fire"
    modifiable_rolls = (
        ("attack", "The attack, in dice"),
        *damage.DAMAGE_ROLLS,
        ("wild", "The die for wild shots"),
        ("confirm", "The die that confirms a jam"),
    )

    automatic: bool = False
    point: Point | None = None  # map position of the blast centre; None uses the target's position
    airburst: bool = False
    group: list[str] | None = None  # ids of the combatants in the blast; None derives them from positions
    second: bool = False
    after_partial: bool = False

    @classmethod
    def build_form(cls, state: D6State, attacker: D6Combatant, form: FormBuilder) -> bool:
        weapons = sort_by_readiness(
            attacker.sheet.held_weapons, partial(ammunition.validate_weapon_ready, state, attacker)
        )
        target = add_target_field(state, attacker, form) if weapons else None
        if target is None:
            return False
        form.is_default = True
        weapon = add_weapon_field(form, weapons, always=True)
        if weapon.feed in (None, "thrown"):
            form.label = "Throw" if weapon.feed else "Strike"
        if len(weapon.automatic_settings) > 1:
            form.add_boolean("automatic", "Automatic fire", dependency_key=weapon.id)
        else:
            form.values["automatic"] = weapon.has_attribute("FA")
        point = None
        if weapon.profile.blast and state.board:
            point = form.add_point("point", "Or aim at a point", dependency_key=target.id)
            form.add_boolean("airburst", "Bursts in the air", is_advanced=True)
        sightline = (
            line_of_sight.get_sightline_to_point(state, attacker, point)
            if point
            else line_of_sight.get_sightline(state, attacker, target)
        )
        add_sightline_fields(state, form, sightline, point or target.id)
        if weapon.profile.blast:
            victims = cls(actor=attacker.id, **form.values).list_blast_victims(state, weapon.profile.blast)
            candidates = [*list_target_candidates(state, attacker), (attacker, attacker.name)]
            label = "In the smoke" if weapon.profile.smoke else "In the blast"
            add_group_field(state, form, label, candidates, victims, target.id)
        return True

    def list_map_overlays(self, state: D6State) -> list[MapOverlay]:
        attacker, weapon = state.get_combatant(self.actor), self.get_weapon(state)
        blast_centre, blast_radius = self.get_blast_centre(state), weapon.profile.blast
        effective_range, max_range = (
            get_effective_range(state.house_rules, weapon),
            get_max_range(state.house_rules, weapon),
        )
        return [
            *map_overlays.build_range_rings(
                attacker, effective=effective_range, furthest=max_range if max_range > effective_range else 0
            ),
            *([map_overlays.build_blast_area(state, blast_centre, blast_radius)] if blast_radius else []),
            map_overlays.build_line_of_fire(state, attacker, blast_centre, self.get_sightline(state)),
            *map_overlays.build_target_markers(combatant.position for combatant in self.list_victims(state)),
            *([] if self.point else map_overlays.build_chance_labels(state, self)),
        ]

    def get_action_cost(self, state: D6State) -> int:
        return 0 if self.second else 1

    def get_weapon(self, state: D6State) -> Weapon:
        return get_held_weapon(state.get_combatant(self.actor), self.weapon)

    def get_sightline(self, state: D6State) -> Sightline:
        if self.point and state.board:
            return self.apply_sightline_overrides(
                line_of_sight.get_sightline_to_point(state, state.combatants[self.actor], self.point)
            )
        return self.get_sightline_to(state, self.get_target(state))

    def get_blast_centre(self, state: D6State) -> Point:
        return self.point or self.get_target(state).position

    def list_pool_modifiers(self, state: D6State) -> list[Modifier]:
        result = list_attack_modifiers(
            state, state.combatants[self.actor], self.get_weapon(state), self.get_sightline(state)
        )
        if self.after_partial:
            result.append(Modifier("Second attack after a partial success", -1, "automatic-fire"))
        return result + self.get_gm_modifiers("attack")

    def list_victims(self, state: D6State) -> list[D6Combatant]:
        """Return the combatants that a hit damages, sorted by distance from the attacker."""
        profile = self.get_weapon(state).profile
        victims = self.list_blast_victims(state, profile.blast) if profile.blast else [self.get_target(state)]
        return [] if profile.smoke else victims

    def list_blast_victims(self, state: D6State, radius: int) -> list[D6Combatant]:
        attacker = state.combatants[self.actor]
        if self.group is not None:
            victims = [state.get_combatant(combatant_id) for combatant_id in self.group]
        elif state.board:
            victims, _ = self._partition_by_blast(state, radius)
        else:
            # Without a map, only distances between opposing sides are known. The GM selects the others.
            target = self.get_target(state)
            victims = [target, *([attacker] if self.get_sightline(state).distance <= radius else [])]
            victims += [
                other
                for other in state.list_combatants()
                if other is not attacker
                and other.is_hostile_to(target)
                and line_of_sight.get_distance(state, other, target) <= radius
            ]
        return line_of_sight.sort_by_distance(state, attacker, victims)

    def _partition_by_blast(self, state: D6State, radius: int) -> tuple[list[D6Combatant], list[D6Combatant]]:
        return partition_by_blast(state, self.get_blast_centre(state), radius, is_airburst=self.airburst)

    def is_defended(self, state: D6State) -> bool:
        if not state.house_rules.attacks.defense_roll or self.get_weapon(state).profile.blast:
            return False
        return state.combatants[self.actor].role != "player" and self.get_target(state).role == "player"

    def allows_second_attack(self, weapon: Weapon, outcome: Outcome) -> bool:
        """Call this before `spend_ammunition`, which clears `weapon.last_shot`."""
        return self.automatic and not (self.second or weapon.last_shot) and outcome not in rolls.FAILURES

    def build_second_attack(self, outcome: Outcome) -> Attack:
        return replace(self, second=True, after_partial=outcome == "partial")

    def validate(self, state: D6State) -> None:
        attacker, weapon = state.get_combatant(self.actor), self.get_weapon(state)
        ammunition.validate_weapon_ready(state, attacker, weapon)
        if self.automatic and not weapon.has_attribute("FA"):
            raise IllegalCommandError(f"The {weapon.name} is not an automatic weapon.")
        if self.point and not (weapon.profile.blast and state.board and state.board.contains(self.point)):
            raise IllegalCommandError("Only a blast can be aimed at a point, and only on the map.")
        sightline, name = (
            self.get_sightline(state),
            "That point" if self.point else self.get_target(state).name,
        )
        if sightline.distance > (max_range := get_max_range(state.house_rules, weapon)):
            raise IllegalCommandError(f"{name} is beyond the {weapon.name}'s reach of {max_range} feet.")
        if not sightline.is_clear:
            raise IllegalCommandError(f"{name} is out of {attacker.name}'s sight.")
        self.list_victims(state)

    def list_forecasts(self, state: D6State) -> list[Forecast]:
        ladder = state.house_rules.ladder
        if self.is_defended(state):
            defender = self.get_target(state)
            defense_modifiers = list_defense_modifiers(state, defender, self.list_pool_modifiers(state))
            odds = rolls.get_outcome_probabilities(rolls.get_pool_size(defense_modifiers), ladder)
            damage_probability = sum(
                probability
                for outcome, probability in odds.items()
                if damage.DEFENSE_SCALE[outcome] != "none"
            )
            forecast = rolls.build_forecast(defender.name, defense_modifiers, ladder, defender.id)
            return [replace(forecast, chance=damage_probability, rating=f"defends with {forecast.rating}")]
        label = "the marked point" if self.point else self.get_target(state).name
        return [rolls.build_forecast(label, self.list_pool_modifiers(state), ladder, self.target)]

    def compute_odds(self, state: D6State, *, takes_second: bool = True) -> Odds:
        return _compute_attack_odds(state, self, takes_second=takes_second)

    def list_warnings(self, state: D6State) -> list[str]:
        victims = self.list_victims(state)
        return [
            *list_friendly_fire_warnings(state.combatants[self.actor], victims),
            *list_explosion_warnings(state, victims),
        ]

    def format_summary(self, state: D6State) -> str:
        if not (radius := self.get_weapon(state).profile.blast):
            return ""
        victims = self.list_blast_victims(state, radius)
        names = ", ".join(victim.name for victim in victims) or "nobody"
        if self.get_weapon(state).profile.smoke:
            return f"In the smoke: {names}."
        summary = f"In the blast: {names}."
        sheltered = self._partition_by_blast(state, radius)[1] if state.board else []
        if safe_names := [combatant.name for combatant in sheltered if combatant not in victims]:
            summary += f" Safe behind a wall or door: {', '.join(safe_names)}."
        return summary

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        state = context.state
        attacker, weapon, pool = (
            state.combatants[self.actor],
            self.get_weapon(state),
            self.list_pool_modifiers(state),
        )
        target, victims = None if self.point else state.combatants[self.target], self.list_victims(state)
        if target:
            self.store_last_target(state)
        log_attack(context, attacker, self._format_headline(weapon), target)
        if target and self.is_defended(state):
            ammunition.spend_ammunition(context, attacker, weapon)
            self._prompt_for_defense(context, weapon, target, pool)
            return
        outcome = rolls.roll_pool(
            context,
            attacker,
            "Attack",
            pool,
            purpose="attack",
            confirmation_modifiers=self.get_gm_modifiers("confirm") if weapon.is_firearm else None,
            target_id=target.id if target else "",
            targets_point=not target,
        )
        scale = damage.ATTACK_SCALE[outcome]
        if scale != "none" and weapon.profile.smoke and (radius := weapon.profile.blast):
            covered = self.list_blast_victims(state, radius)
            add_smoke_cloud(context, attacker, self.get_blast_centre(state), radius, covered)
        elif scale != "none":
            rolled_damage = damage.roll_damage(
                context, attacker, weapon, scale, self, is_house_rule=weapon.feed == "thrown"
            )
            for victim in victims:
                damage.apply_damage(context, attacker, weapon, rolled_damage, victim)
                log_friendly_fire(context, attacker, victim, "a hit on")
        if self.allows_second_attack(weapon, outcome):
            label = "Attack again, with a Penalty" if outcome == "partial" else "Attack again"
            choices = [
                create_choice("attack", label, self.build_second_attack(outcome)),
                create_choice("decline", "Stop firing"),
            ]
            context.prepend_prompts(
                Prompt(attacker.id, "Automatic fire: a second attack?", choices, "second attack")
            )
        ammunition.spend_ammunition(context, attacker, weapon)
        if outcome == "critical failure" and weapon.is_firearm:
            apply_malfunction(context, attacker, weapon)
        elif outcome == "failure" and self.automatic and not weapon.must_reload:
            _roll_wild_shots(context, attacker, weapon, self.get_gm_modifiers("wild"))

    def _prompt_for_defense(
        self, context: CommandContext[D6State], weapon: Weapon, target: D6Combatant, pool: list[Modifier]
    ) -> None:
        defense_modifiers = list_defense_modifiers(context.state, target, pool)
        defend = self.copy_gm_modifier_to(
            Defend(actor=target.id, attacker=self.actor, weapon=weapon.id, pool=defense_modifiers)
        )
        text = f"{context.state.combatants[self.actor].name} attacks {target.name}."
        context.prepend_prompts(
            Prompt(target.id, text, [create_choice("defend", "Roll defense", defend)], "defense")
        )

    def _format_headline(self, weapon: Weapon) -> str:
        verb = "throws" if weapon.feed == "thrown" else "fires" if weapon.feed else "swings"
        mode_suffix = " again" if self.second else " on automatic" if self.automatic else ""
        return f"{verb} the {weapon.name}{mode_suffix}{'' if self.point else ' at'}"


class Defend(Command[D6State, D6Combatant], kw_only=True, tag="defend"):
    modifiable_rolls = (("test", "The defense roll"), *damage.DAMAGE_ROLLS)

    attacker: str
    weapon: str
    pool: list[Modifier]

    def validate(self, state: D6State) -> None:
        state.get_combatant(self.actor)
        if state.has_visible_stats(attacker := state.get_combatant(self.attacker)):
            get_weapon(attacker, self.weapon)

    def list_forecasts(self, state: D6State) -> list[Forecast]:
        """Return one forecast per damage scale. The first has the pool and its modifiers."""
        pool, ladder = self.pool + self.get_gm_modifiers("test"), state.house_rules.ladder
        probabilities: dict[damage.Scale, float] = defaultdict(float)
        for outcome, probability in rolls.get_outcome_probabilities(
            rolls.get_pool_size(pool), ladder
        ).items():
            probabilities[damage.DEFENSE_SCALE[outcome]] += probability
        return [
            replace(rolls.build_forecast("No damage", pool, ladder), chance=probabilities["none"]),
            Forecast("Half damage", probabilities["half"], [], ""),
            Forecast("Full damage", probabilities["full"], [], ""),
        ]

    def compute_odds(self, state: D6State) -> Odds | None:
        attacker, pool = state.combatants[self.attacker], self.pool + self.get_gm_modifiers("test")
        if not state.has_visible_stats(attacker):
            return None
        weapon = get_weapon(attacker, self.weapon)
        return compute_defense_odds(state, attacker, weapon, state.combatants[self.actor], pool, self)

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        defender, attacker = context.state.combatants[self.actor], context.state.combatants[self.attacker]
        weapon = get_weapon(attacker, self.weapon)
        context.log_text(defender, "defends against", attacker)
        pool = self.pool + self.get_gm_modifiers("test")
        outcome = rolls.roll_pool(context, defender, "Defense roll", pool, attacker_id=attacker.id)
        if (scale := damage.DEFENSE_SCALE[outcome]) != "none":
            rolled_damage = damage.roll_damage(context, attacker, weapon, scale, self, is_house_rule=True)
            damage.apply_damage(context, attacker, weapon, rolled_damage, defender)


def _roll_wild_shots(
    context: CommandContext[D6State], attacker: D6Combatant, weapon: Weapon, gm_modifiers: list[Modifier]
) -> None:
    roll = context.roll_dice("extra", "The shots go wild", attacker, 1, 6)
    face = roll.faces[0] + sum_modifiers(gm_modifiers)
    weapon.must_reload, weapon.last_shot = face <= 2, 3 <= face <= 4
    remaining_text = (
        "must reload" if weapon.must_reload else "one more attack" if weapon.last_shot else "plenty left"
    )
    context.log_text(
        attacker, "sprays wild", detail=format_with_modifiers(remaining_text, gm_modifiers), roll=roll
    )


def _compute_attack_odds(state: D6State, attack: Attack, *, takes_second: bool) -> Odds:
    attacker, weapon = state.get_combatant(attack.actor), attack.get_weapon(state)
    if attack.is_defended(state):
        defender = attack.get_target(state)
        pool = list_defense_modifiers(state, defender, attack.list_pool_modifiers(state))
        return compute_defense_odds(state, attacker, weapon, defender, pool, attack)
    weapon_damage = WeaponDamageCalculator(state, weapon, attack.list_victims(state), attack)
    outcomes = _compute_outcome_probabilities(state, attack, weapon)
    branches: list[Branch] = []
    jam_probability, assumption = _get_jam_probability(outcomes, weapon), ""
    for outcome, probability in outcomes.items():
        scales = [(damage.ATTACK_SCALE[outcome], probability)]
        if not (takes_second and attack.allows_second_attack(weapon, outcome)):
            branches += weapon_damage.build_branches(scales, weapon_damage.armor_states)
            continue
        second_outcomes = _compute_outcome_probabilities(state, attack.build_second_attack(outcome), weapon)
        branches += combine_two_attacks(
            weapon_damage,
            scales,
            [
                (damage.ATTACK_SCALE[second], second_probability)
                for second, second_probability in second_outcomes.items()
            ],
        )
        jam_probability, assumption = (
            jam_probability + probability * _get_jam_probability(second_outcomes, weapon),
            "with the second attack",
        )
    hit_probability = sum_damage_probability(
        (damage.ATTACK_SCALE[outcome], probability) for outcome, probability in outcomes.items()
    )
    odds = weapon_damage.calculator.compute_odds(
        branches, attacker, "" if attack.point else attack.target, hit_probability, jam_probability
    )
    return replace(odds, assumption=assumption)


def _compute_outcome_probabilities(
    state: D6State, attack: Attack, weapon: Weapon
) -> Mapping[rolls.Outcome, float]:
    pool, ladder = rolls.get_pool_size(attack.list_pool_modifiers(state)), state.house_rules.ladder
    result: dict[rolls.Outcome, float] = defaultdict(float)
    for outcome, probability in rolls.get_outcome_probabilities(pool, ladder).items():
        if weapon.is_firearm and rolls.requires_confirmation(outcome, pool):
            for face in range(1, 7):
                result[rolls.get_confirmed_outcome(face, ladder, attack.get_gm_modifiers("confirm"))] += (
                    probability / 6
                )
        else:
            result[outcome] += probability
    return result


def _get_jam_probability(outcomes: Mapping[rolls.Outcome, float], weapon: Weapon) -> float:
    return outcomes.get("critical failure", 0) if weapon.is_firearm else 0
