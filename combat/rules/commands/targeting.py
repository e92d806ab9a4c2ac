"""Target selection, and the GM's overrides of the sightline to the target."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from combat.rules.board import Point
from combat.rules.commands.base import Action, CommandContext
from combat.rules.commands.participants import reveal_combatant
from combat.rules.events import TextEvent
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FieldOptions, FormBuilder
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.line_of_sight import Sightline
from combat.rules.state import MAX_DISTANCE, Combatant, EncounterState


class TargetedAction[StateT: EncounterState = Any, ActorT = Any](Action[StateT, ActorT], kw_only=True):
    """An attack on `target`. Sightline fields that are None are computed from the state."""

    weapon: str = ""
    target: str = ""
    distance: float | None = None
    cover: str | None = None
    in_sight: bool | None = None
    obscurity: int | None = None
    flanked: bool = False

    def get_target[C: Combatant](self, state: EncounterState[C]) -> C:
        if not self.target or self.target == self.actor:
            raise IllegalCommandError("There is nobody to attack.")
        return state.get_combatant(self.target)

    def get_sightline_to(
        self, state: EncounterState, other: Combatant, position: Point | None = None
    ) -> Sightline:
        sightline = line_of_sight.get_sightline(state, state.combatants[self.actor], other, position)
        if other.id == self.target:
            self.apply_sightline_overrides(sightline)
        if self.flanked and state.house_rules.flanking:
            sightline.cover = ""
        return sightline

    def apply_sightline_overrides(self, sightline: Sightline) -> Sightline:
        if self.distance is not None:
            sightline.distance = self.distance
        if self.cover is not None:
            sightline.cover = self.cover
        if self.in_sight is not None:
            sightline.is_clear = self.in_sight
        if self.obscurity is not None:
            sightline.obscurity = self.obscurity
        return sightline

    def store_last_target(self, state: EncounterState) -> None:
        actor, target = state.combatants[self.actor], state.combatants.get(self.target)
        if target:
            actor.last_target_id = target.id
            if self.distance is not None and not target.out_of_sight:
                line_of_sight.set_distance_override(state, actor, target, self.distance)


def log_attack(context: CommandContext, actor: Combatant, text: str, target: Combatant | None) -> None:
    """Log an attack and reveal `actor`. The event is secret if `actor` is unseen and `target` is
    concealed.
    """
    stays_unseen = bool(actor.is_unseen and target and (target.is_unseen or target.is_secret))
    context.events.append(
        TextEvent(actor.id, text, target.id if target else "", is_secret=stays_unseen, is_headline=True)
    )
    reveal_combatant(context, actor)


def list_friendly_fire_warnings(actor: Combatant, victims: Iterable[Combatant]) -> list[str]:
    """Return a warning that names those of `victims` who are on the side of `actor`, if any are."""
    names = dict.fromkeys(victim.name for victim in victims if victim.side == actor.side)
    return [f"Friendly fire: this attack can hit {', '.join(names)}."] if names else []


def log_friendly_fire(context: CommandContext, actor: Combatant, victim: Combatant, extent: str) -> None:
    """Log that an attack reached `victim`, if an ally. `extent` precedes the name, as in "2 shots at"."""
    if victim.side == actor.side:
        context.log_text(actor, f"causes friendly fire: {extent}", victim, is_secret=victim.is_unseen)


def list_target_candidates[C: Combatant](state: EncounterState[C], actor: C) -> list[tuple[C, str]]:
    """Return (combatant, label) pairs for all but `actor`: visible, near enemies first and allies last."""
    ranked = []
    for other in state.list_combatants():
        if other is not actor:
            distance, is_visible = (
                line_of_sight.get_distance(state, actor, other),
                line_of_sight.can_see(state, actor, other),
            )
            is_enemy = actor.is_hostile_to(other) and other.in_action
            annotations = "" if other.in_action else ", down"
            annotations += ", ally" if other.side == actor.side else ""
            annotations += ", hidden" if other.hidden else "" if is_visible else ", out of sight"
            label = f"{other.name} · {distance:g} {state.unit}{annotations}"
            rank = (not is_enemy, other.side == actor.side, other.is_secret, not is_visible, distance)
            ranked.append((rank, (other, label)))
    return [labelled for _, labelled in sorted(ranked, key=itemgetter(0))]


def add_target_field[C: Combatant](state: EncounterState[C], actor: C, form: FormBuilder) -> C | None:
    others = list_target_candidates(state, actor)
    if not others:
        return None
    last_target = state.combatants.get(actor.last_target_id)
    keep_last_target = (
        last_target
        and last_target.in_action
        and not last_target.hidden
        and line_of_sight.can_see(state, actor, last_target)
    )
    choices = [(other.id, label) for other, label in others]
    return state.get_combatant(
        form.add_choice("target", "Target", choices, actor.last_target_id if keep_last_target else None)
    )


def add_sightline_fields(
    state: EncounterState, form: FormBuilder, sightline: Sightline, target_key: object
) -> None:
    """Add GM-only fields that override `sightline`. `target_key` identifies its endpoint."""
    options: FieldOptions = {
        "gm_only": True,
        "is_advanced": True,
        "per_target": True,
        "dependency_key": f"{target_key} {sightline}",
    }
    has_map = state.board is not None
    form.add_decimal(
        "distance",
        f"Distance ({state.unit})",
        0,
        MAX_DISTANCE,
        sightline.distance,
        **options | {"is_advanced": has_map},
    )
    cover = sightline.cover if sightline.cover in dict(state.cover_choices) else state.cover_choices[-1][0]
    # The remaining overrides do not depend on the distance, so they last through a move.
    options["dependency_key"] = f"{target_key} {sightline.cover} {sightline.obscurity} {sightline.is_clear}"
    form.add_choice("cover", "Cover", state.cover_choices, cover, **options)
    if has_map:
        form.add_integer("obscurity", "Smoke or foliage", -100, 0, max(sightline.obscurity, -100), **options)
    form.add_boolean("in_sight", "Line of sight", sightline.is_clear, **options)
    if sightline.cover and state.house_rules.flanking and (form.is_gm or not has_map):
        form.add_boolean("flanked", "Flanked: ignore cover", is_advanced=has_map, per_target=True)


def add_group_field[C: Combatant](
    state: EncounterState[C],
    form: FormBuilder,
    label: str,
    choices: list[tuple[C, str]],
    selected: list[C],
    area_key: object,
) -> None:
    """Add the field that selects the combatants in an area. With a map it is GM-only."""
    member_ids = [combatant.id for combatant in selected]
    labelled = [(combatant.id, description) for combatant, description in choices]
    has_map = state.board is not None
    form.add_multiple_choice(
        "group",
        label,
        labelled,
        member_ids,
        gm_only=has_map,
        is_advanced=has_map,
        dependency_key=f"{area_key} {member_ids}",
    )
