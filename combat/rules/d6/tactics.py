"""Command selection for simulated Pool combatants."""

from collections.abc import Iterator
from random import Random

from combat.rules.commands.base import Command
from combat.rules.commands.equipped_weapons import DrawWeapon, get_held_weapon
from combat.rules.d6.ammunition import Reload
from combat.rules.d6.attack import Attack
from combat.rules.d6.malfunctions import ResetJam
from combat.rules.d6.modifiers import get_effective_range
from combat.rules.d6.movement import Move
from combat.rules.d6.sheet import Weapon
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.geometry import line_of_sight
from combat.rules.state import Prompt
from combat.rules.tactics import MOVEMENT_DESCRIPTION, TARGETING_DESCRIPTION, Tactics, choose_target


class D6Tactics(Tactics):
    descriptions = (
        TARGETING_DESCRIPTION,
        "They move until the target is in sight and within effective range, and then attack.",
        "They fire on automatic if the weapon can, and take the second attack while the target stands.",
        "They reset a jam at once, reload when they must, and change weapons only when the one in hand is "
        "spent or broken, or its blast would catch their own side.",
        "Nobody lays down smoke or suppressing fire. Whoever is under it takes cover.",
        "Player characters roll to defend if the house rules say so, and then enemy skill does not count.",
        MOVEMENT_DESCRIPTION,
    )

    def iter_candidate_commands(
        self, state: D6State, actor: D6Combatant, random: Random
    ) -> Iterator[Command]:
        target = choose_target(state, actor, random) if actor.remaining_actions else None
        if target is None:
            return
        weapon = get_held_weapon(actor) if actor.sheet.held_weapon_ids else None
        if weapon and _is_usable(state, actor, weapon):
            yield from self._iter_approach_commands(
                state, actor, target, get_effective_range(state.house_rules, weapon)
            )
            if not _endangers_own_side(state, actor, weapon, target):
                yield Attack(actor=actor.id, target=target.id, automatic=weapon.has_attribute("FA"))
                yield from _iter_jam_or_reload_commands(actor, weapon)
                return
        usable_weapons = (
            spare
            for spare in actor.sheet.weapons
            if _is_usable(state, actor, spare) and not _endangers_own_side(state, actor, spare, target)
        )
        yield from (
            DrawWeapon(actor=actor.id, weapon=spare.id)
            for spare in sorted(usable_weapons, key=_is_blast_or_melee)
        )

    def choose_answer(self, state: D6State, prompt: Prompt) -> str:
        if prompt.kind == "second attack":
            target = state.combatants.get(state.combatants[prompt.combatant_id].last_target_id)
            return "attack" if target and target.in_action else "decline"
        return super().choose_answer(state, prompt)

    def count_ammo_levels(self, actor: D6Combatant) -> int:
        return sum(weapon.level for weapon in actor.sheet.weapons)

    def _iter_approach_commands(
        self, state: D6State, actor: D6Combatant, target: D6Combatant, effective_range: int
    ) -> Iterator[Command]:
        excess_distance = line_of_sight.get_distance(state, actor, target) - effective_range
        if actor.remaining_move < 1 or (excess_distance <= 0 and line_of_sight.can_see(state, actor, target)):
            return
        if not (state.board or target.is_secret):  # without a map, a secret target is not approached
            yield Move(actor=actor.id, feet=round(min(excess_distance, actor.remaining_move), 1))
        elif state.board and (
            path := self.find_path_to_target(state, actor, target, actor.remaining_move, effective_range)
        ):
            yield Move(actor=actor.id, path=path)


def _iter_jam_or_reload_commands(actor: D6Combatant, weapon: Weapon) -> Iterator[Command]:
    if weapon.jammed:
        yield ResetJam(actor=actor.id)
    elif weapon.must_reload or weapon.is_belt_half_loaded or not weapon.loaded:
        has_fuller_spare = max(weapon.spares, default=0) > weapon.loaded
        yield Reload(actor=actor.id, source="magazine" if has_fuller_spare else "loose")


def _is_usable(state: D6State, actor: D6Combatant, weapon: Weapon) -> bool:
    if weapon.broken or weapon.profile.smoke:
        return False
    if weapon.uses_levels(state.house_rules):
        return actor.sheet.get_ammo_level(weapon) > 0
    return bool(
        weapon.loaded or not weapon.feed or any(weapon.spares) or actor.sheet.count_loose_rounds(weapon.ammo)
    )


def _endangers_own_side(state: D6State, actor: D6Combatant, weapon: Weapon, target: D6Combatant) -> bool:
    if not (radius := weapon.profile.blast):
        return False
    victims = Attack(actor=actor.id, target=target.id).list_blast_victims(state, radius)
    return any(victim.side == actor.side for victim in victims)


def _is_blast_or_melee(weapon: Weapon) -> bool:
    return bool(weapon.profile.blast) or not weapon.feed
