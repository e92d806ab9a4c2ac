"""Reloading, refilling magazines and clearing jams."""

from contextlib import suppress

from combat.rules.commands.base import Action, CommandContext
from combat.rules.commands.equipped_weapons import add_weapon_field, get_held_weapon, get_weapon
from combat.rules.d100.sheet import Weapon
from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.formatting import format_count

REFILL_ROUNDS_PER_ACTION = 3


class Reload(Action[D100State, D100Combatant], kw_only=True, tag="reload"):
    label = "Reload"

    weapon: str = ""
    magazine: str = ""  # round count of the magazine to insert; empty selects the fullest

    @classmethod
    def build_form(cls, state: D100State, actor: D100Combatant, form: FormBuilder) -> bool:
        weapons = [
            weapon
            for weapon in actor.sheet.held_weapons
            if weapon.profile.reload.kind in ("magazine", "loose")
        ]
        if not weapons:
            return False
        weapon = add_weapon_field(form, sorted(weapons, key=lambda weapon: weapon.loaded / weapon.capacity))
        has_spare_rounds = any(weapon.spares) if weapon.takes_magazines else True
        form.is_default = bool(weapon.reload_progress or (has_spare_rounds and not weapon.loaded))
        if weapon.takes_magazines and _is_last_reload_action(weapon) and any(weapon.spares):
            _add_magazine_field(form, weapon, _list_magazine_round_counts(weapon))
        return True

    def validate(self, state: D100State) -> None:
        actor = state.get_combatant(self.actor)
        weapon = get_held_weapon(actor, self.weapon)
        if weapon.profile.is_melee:
            raise IllegalCommandError(f"The {weapon.name} is a melee weapon, which takes no ammunition.")
        if weapon.profile.reload.kind == "never":
            raise IllegalCommandError(f"The {weapon.name} is a one-shot weapon.")
        if weapon.recharges:
            raise IllegalCommandError(f"The {weapon.name} recharges by itself.")
        if weapon.takes_magazines:
            if self.magazine and self.magazine not in map(str, _list_magazine_round_counts(weapon)):
                raise IllegalCommandError(
                    f"{actor.name} has no such magazine (round count {self.magazine!r})."
                )
            _validate_has_rounds(actor, weapon)
        elif not weapon.reload_progress:
            if weapon.loaded >= weapon.capacity:
                raise IllegalCommandError(f"The {weapon.name} is full.")
            if not actor.sheet.count_loose_rounds(weapon.profile.ammo):
                raise IllegalCommandError(f"{actor.name} has no {weapon.profile.ammo} to load.")

    def format_summary(self, state: D100State) -> str:
        with suppress(IllegalCommandError):
            weapon = get_held_weapon(state.combatants[self.actor], self.weapon)
            reload = weapon.profile.reload
            if reload.kind == "magazine":
                return f"Action {weapon.reload_progress + 1} of {_count_reload_actions(weapon)}."
            return f"Loads up to {format_count(reload.amount, 'round')}."
        return ""

    def list_warnings(self, state: D100State) -> list[str]:
        weapon = get_held_weapon(state.combatants[self.actor], self.weapon)
        if not weapon.takes_magazines:
            return []
        if not any(weapon.spares):
            return ["No spare magazine has rounds. Refill one before the last action of the reload."]
        if max(weapon.spares) <= weapon.loaded:
            return ["No spare magazine has more rounds than the one in the weapon."]
        return []

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        actor = context.state.combatants[self.actor]
        weapon = get_held_weapon(actor, self.weapon)
        actor.on_other_action()
        reload, action_count = weapon.profile.reload, _count_reload_actions(weapon)
        if weapon.takes_magazines and not weapon.reload_progress:
            weapon.spares.append(weapon.loaded)
            weapon.loaded = 0
        if reload.kind == "magazine" and weapon.reload_progress + 1 < action_count:
            weapon.reload_progress += 1
            context.log_text(
                actor, f"is reloading the {weapon.name} ({weapon.reload_progress} of {action_count})"
            )
            return
        weapon.reload_progress = 0
        if not weapon.takes_magazines:
            free_capacity = weapon.capacity - weapon.loaded
            round_count = min(free_capacity, reload.amount) if reload.kind == "loose" else free_capacity
            weapon.loaded += actor.sheet.take_loose_rounds(weapon.profile.ammo, round_count)
        else:
            weapon.insert_spare(int(self.magazine) if self.magazine else max(weapon.spares))
        context.log_text(
            actor, f"reloads the {weapon.name}", detail=f"{weapon.loaded} of {weapon.capacity} loaded"
        )


class Refill(Action[D100State, D100Combatant], kw_only=True, tag="refill"):
    """Move loose rounds into a spare magazine."""

    label = "Refill a magazine"
    is_advanced = True

    weapon: str = ""
    magazine: str = ""  # round count of the spare; empty selects the first of `list_refillable_spares`

    @classmethod
    def build_form(cls, state: D100State, actor: D100Combatant, form: FormBuilder) -> bool:
        weapons = [weapon for weapon in actor.sheet.weapons if weapon.list_refillable_spares()]
        if not weapons:
            return False
        weapon = add_weapon_field(form, weapons)
        form.is_default = bool(weapon.reload_progress) and not any(weapon.spares)
        _add_magazine_field(form, weapon, weapon.list_refillable_spares())
        return True

    def validate(self, state: D100State) -> None:
        actor = state.get_combatant(self.actor)
        weapon = self._get_weapon(actor)
        if not (round_counts := weapon.list_refillable_spares()):
            raise IllegalCommandError(f"The {weapon.name} has no spare magazine below capacity.")
        if self.magazine and self.magazine not in map(str, round_counts):
            raise IllegalCommandError(f"{actor.name} has no such magazine (round count {self.magazine!r}).")
        if not actor.sheet.count_loose_rounds(weapon.profile.ammo):
            raise IllegalCommandError(f"{actor.name} has no loose {weapon.profile.ammo}.")

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        actor = context.state.combatants[self.actor]
        weapon = self._get_weapon(actor)
        actor.on_other_action()
        spare_rounds = int(self.magazine) if self.magazine else weapon.list_refillable_spares()[0]
        round_count = min(REFILL_ROUNDS_PER_ACTION, weapon.capacity - spare_rounds)
        weapon.refill_spare(spare_rounds, actor.sheet.take_loose_rounds(weapon.profile.ammo, round_count))
        context.log_text(
            actor,
            f"refills a {weapon.name} magazine",
            detail=f"{weapon.last_refilled_rounds} of {weapon.capacity}",
        )

    def _get_weapon(self, actor: D100Combatant) -> Weapon:
        return get_weapon(actor, self.weapon) if self.weapon else get_held_weapon(actor)


class ClearJam(Action[D100State, D100Combatant], kw_only=True, tag="clear_jam"):
    label = "Clear the jam"

    weapon: str = ""

    @classmethod
    def build_form(cls, state: D100State, actor: D100Combatant, form: FormBuilder) -> bool:
        weapons = [weapon for weapon in actor.sheet.held_weapons if weapon.jammed]
        form.is_default = True
        return bool(weapons and add_weapon_field(form, weapons))

    def validate(self, state: D100State) -> None:
        weapon = get_held_weapon(state.get_combatant(self.actor), self.weapon)
        if not weapon.jammed:
            raise IllegalCommandError(f"The {weapon.name} is not jammed.")

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        actor = context.state.combatants[self.actor]
        weapon = get_held_weapon(actor, self.weapon)
        actor.on_other_action()
        weapon.jammed = False
        context.log_text(actor, f"clears the jam in the {weapon.name}")


def _count_reload_actions(weapon: Weapon) -> int:
    """Return the length of the reload. With no loaded spare it is at least 2, to allow a refill between."""
    needs_refill = weapon.takes_magazines and not any(weapon.spares)
    return max(weapon.profile.reload.amount, weapon.reload_progress + 1, 2 if needs_refill else 1)


def _is_last_reload_action(weapon: Weapon) -> bool:
    return weapon.reload_progress + 1 == _count_reload_actions(weapon)


def _validate_has_rounds(actor: D100Combatant, weapon: Weapon) -> None:
    """Reject a magazine reload that could only insert an empty magazine, or the same one unchanged."""
    if any(weapon.spares):
        return
    if not actor.sheet.count_loose_rounds(weapon.ammo):
        raise IllegalCommandError(
            f"{actor.name} has no loaded spare magazine, and no loose {weapon.ammo} to refill one."
        )
    if _is_last_reload_action(weapon):
        raise IllegalCommandError(f"Every magazine of the {weapon.name} is empty. Refill one first.")


def _add_magazine_field(form: FormBuilder, weapon: Weapon, round_counts: list[int]) -> None:
    choices = [(str(rounds), format_count(rounds, "round")) for rounds in round_counts]
    form.add_choice_if_several("magazine", "Magazine", choices, dependency_key=f"{weapon.id} {choices}")


def _list_magazine_round_counts(weapon: Weapon) -> list[int]:
    """Return the distinct non-zero round counts of the spares and the inserted magazine, descending."""
    return sorted({*weapon.spares, weapon.loaded} - {0}, reverse=True)
