"""Command selection for simulated D100 combatants."""

import math
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from combat.rules.commands.base import Command
from combat.rules.commands.equipped_weapons import DrawWeapon, get_held_weapon
from combat.rules.d100 import fire_modes, movement, nerve
from combat.rules.d100.ammunition import ClearJam, Reload
from combat.rules.d100.attack import Fire, find_best_burst_size
from combat.rules.d100.blast_plans import is_blast_unsuitable
from combat.rules.d100.melee import Charge, Strike, build_approach
from combat.rules.d100.odds import get_expected_hits
from combat.rules.d100.sheet import Weapon
from combat.rules.d100.stance import Aim
from combat.rules.d100.state import AimState, D100Combatant, D100State
from combat.rules.exceptions import IllegalCommandError
from combat.rules.geometry import line_of_sight
from combat.rules.system import RuleSystem
from combat.rules.tactics import MOVEMENT_DESCRIPTION, TARGETING_DESCRIPTION, Tactics, choose_target

MIN_EXPECTED_HITS = 0.15  # per action; below it, a combatant approaches the target


class BurstCandidate(NamedTuple):
    expected_hits: float
    command: Fire


class FireDecision(NamedTuple):
    burst: BurstCandidate
    aim_first: bool
    expected_hits: float  # maximum per action


class D100Tactics(Tactics):
    descriptions = (
        TARGETING_DESCRIPTION,
        "They fire the mode and burst size with the most expected hits, at that target alone, "
        "and aim first when that gives more hits over the rest of the turn.",
        "They run towards a target who is out of sight or beyond long range, "
        f"or beyond short range with under {MIN_EXPECTED_HITS:g} hits an action to expect.",
        "They clear a jam at once, reload when empty, and change weapons only when the one in hand is spent. "
        "After failed Nerve they turn on the nearest threat.",
        "With a melee weapon in the main hand, or nothing left to fire, they strike a target within reach, "
        "charge one a run away, and otherwise run towards it.",
        "They use no smoke, and put away a weapon whose blast would catch their own side on a hit.",
        "Nobody rests, braces, places a shot, fires blind or sets overwatch; one already set is used.",
        MOVEMENT_DESCRIPTION,
    )

    def __init__(self, system: RuleSystem, state: D100State) -> None:
        super().__init__(system, state)
        self._decision_cache: dict[tuple[object, ...], FireDecision] = {}

    def iter_candidate_commands(
        self, state: D100State, actor: D100Combatant, rng: Random
    ) -> Iterator[Command]:
        target = choose_target(state, actor, rng) if actor.remaining_actions else None
        if target is None:
            return
        weapon = get_held_weapon(actor) if actor.sheet.held_weapon_ids else None
        if weapon and weapon.profile.is_melee:
            yield from self._iter_melee_commands(state, actor, target)
        elif weapon is None or not _is_usable(state, actor, weapon, target):
            usable_weapons = (
                spare for spare in actor.sheet.weapons if _is_usable(state, actor, spare, target)
            )
            yield from (DrawWeapon(actor=actor.id, weapon=spare.id) for spare in usable_weapons)
            melee_weapons = (spare for spare in actor.sheet.weapons if spare.profile.is_melee)
            yield from (DrawWeapon(actor=actor.id, weapon=spare.id) for spare in melee_weapons)
            yield from self._iter_melee_commands(state, actor, target)
        elif weapon.jammed:
            yield ClearJam(actor=actor.id)
        elif weapon.reload_progress or not (weapon.loaded or weapon.recharges or weapon.profile.is_thrown):
            yield Reload(actor=actor.id)
        else:
            yield from self._iter_attack_commands(state, actor, weapon, target)

    def _iter_melee_commands(
        self, state: D100State, actor: D100Combatant, target: D100Combatant
    ) -> Iterator[Command]:
        yield Strike(actor=actor.id, target=target.id)
        yield Charge(actor=actor.id, target=target.id)
        yield build_approach(state, actor, target, self.pathfinder)

    def _iter_attack_commands(
        self, state: D100State, actor: D100Combatant, weapon: Weapon, target: D100Combatant
    ) -> Iterator[Command]:
        sightline, profile = line_of_sight.get_sightline(state, actor, target), weapon.profile
        if not sightline.is_clear or sightline.distance > profile.long:
            yield from self._iter_approach_commands(state, actor, target, profile.long)
        if not sightline.is_clear:
            return
        decision = self._get_cached_decision(state, actor, weapon, target, sightline)
        if 0 <= decision.expected_hits < MIN_EXPECTED_HITS and sightline.distance > profile.short:
            yield from self._iter_approach_commands(state, actor, target, profile.short)
        if decision.aim_first:
            yield Aim(actor=actor.id, target=target.id)
        yield replace(decision.burst.command, target=target.id)
        if actor.nerve_failed_round == state.round:
            for threat in nerve.list_threats(state, actor.id, {}):
                yield from self._iter_approach_commands(state, actor, threat, profile.short)
        elif not weapon.recharges and weapon.loaded < min(
            sizes.start for sizes in fire_modes.get_burst_sizes(state.house_rules, weapon).values()
        ):
            yield Reload(actor=actor.id)

    def _iter_approach_commands(
        self, state: D100State, actor: D100Combatant, target: D100Combatant, stop_distance: float
    ) -> Iterator[Command]:
        if not state.board:
            yield movement.Move(actor=actor.id, pace="run", heading="advance")
        elif path := self.find_path_to_target(
            state, actor, target, movement.get_speed(state, "run"), stop_distance
        ):
            yield movement.Move(actor=actor.id, pace="run", path=path)

    def _get_cached_decision(
        self,
        state: D100State,
        actor: D100Combatant,
        weapon: Weapon,
        target: D100Combatant,
        sightline: line_of_sight.Sightline,
    ) -> FireDecision:
        if (
            len(actor.sheet.held_weapon_ids) > 1
            or actor.recharge_ready_rounds.get(weapon.id, 0) > state.round
        ):
            return _compute_decision(state, actor, weapon, target)
        is_aiming = actor.aim is not None and actor.aim.target_id == target.id
        firing_modes = weapon.profile.modes
        burst_limits = firing_modes.full or firing_modes.semi
        # The key holds every mutable input of the hit chance.
        cache_key = (
            *(actor.id, actor.remaining_actions, is_aiming, actor.rested_weapon_id, actor.braced_weapon_id),
            *(weapon.id, min(weapon.loaded, burst_limits.maximum if burst_limits else 1)),
            *(target.pace, target.sheet.size, math.ceil(sightline.distance), sightline.obscurity),
        )
        if cache_key not in self._decision_cache:
            self._decision_cache[cache_key] = _compute_decision(state, actor, weapon, target)
        return self._decision_cache[cache_key]


def _compute_decision(
    state: D100State, actor: D100Combatant, weapon: Weapon, target: D100Combatant
) -> FireDecision:
    unaimed_burst = max(
        _list_best_bursts(state, actor, weapon, target), key=lambda burst: burst.expected_hits
    )
    aiming_actor = replace(actor, aim=AimState(target.id, weapon.id))
    if actor.aim == aiming_actor.aim:
        return FireDecision(unaimed_burst, False, unaimed_burst.expected_hits)
    aimed_bursts = _list_best_bursts(
        replace(state, combatants=state.combatants | {actor.id: aiming_actor}), aiming_actor, weapon, target
    )
    # An aim lasts through single shots, and for one semi-auto burst.
    later_action_count = max(0, actor.remaining_actions - 2)
    hits_with_aim = max(
        expected_hits
        + later_action_count * (expected_hits if command.mode == "single" else unaimed_burst.expected_hits)
        for expected_hits, command in aimed_bursts
    )
    should_aim = hits_with_aim > actor.remaining_actions * unaimed_burst.expected_hits and (
        actor.remaining_actions > 1 or not unaimed_burst.expected_hits
    )
    return FireDecision(unaimed_burst, should_aim, max(burst.expected_hits for burst in aimed_bursts))


def _list_best_bursts(
    state: D100State, actor: D100Combatant, weapon: Weapon, target: D100Combatant
) -> list[BurstCandidate]:
    """Return the best burst of each mode. One that cannot be fired has `expected_hits` of -1."""
    bursts = []
    for mode in fire_modes.get_burst_sizes(state.house_rules, weapon):
        for both in (False, True)[: len(actor.sheet.held_weapon_ids)]:
            command = Fire(actor=actor.id, target=target.id, mode=mode, group=[], both=both)
            expected_hits = -1.0
            with suppress(IllegalCommandError):
                command.shots = find_best_burst_size(
                    state, command, fire_modes.get_usable_burst_sizes(state.house_rules, weapon, mode)
                )
                expected_hits = get_expected_hits(command.plan_volleys(state))
            bursts.append(BurstCandidate(expected_hits, command))
    return bursts


def _is_usable(state: D100State, actor: D100Combatant, weapon: Weapon, target: D100Combatant) -> bool:
    return _has_ammunition(actor, weapon) and not is_blast_unsuitable(state, actor, weapon, target)


def _has_ammunition(actor: D100Combatant, weapon: Weapon) -> bool:
    if weapon.loaded or weapon.recharges:
        return True
    if weapon.takes_magazines:
        return any(weapon.spares)
    uses_loose_rounds = weapon.profile.is_thrown or weapon.profile.reload.kind != "never"
    return uses_loose_rounds and actor.sheet.count_loose_rounds(weapon.ammo) > 0
