"""Volley resolution: hit rolls, jams and ammunition use."""

from collections import Counter

from msgspec import Struct

from combat.rules.commands.base import CommandContext
from combat.rules.commands.targeting import log_friendly_fire
from combat.rules.d100.damage import apply_hit
from combat.rules.d100.modifiers import Volley
from combat.rules.d100.rolls import (
    HitOutcome,
    HitTest,
    get_hit_location,
    get_outcome_probability,
    get_target_number,
)
from combat.rules.d100.sheet import Weapon
from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.events import AmmoEvent, Modifier, RollEvent
from combat.rules.formatting import format_count


class Shot(Struct):
    target: D100Combatant
    modifiers: list[Modifier]
    hit_test: HitTest
    cover: str
    apparent_modifiers: list[Modifier]  # `modifiers` with the target's pace as players know it


def fire_volley(
    context: CommandContext[D100State],
    shooter: D100Combatant,
    volley: Volley,
    shots: list[Shot],
    remaining_dice_count: int,
    gm_modifiers: list[Modifier],
) -> None:
    """Roll `shots` in order until one jams, then deduct the rounds fired.

    `remaining_dice_count` is the number of hit rolls left in the action. `gm_modifiers` apply to the damage
    of each hit.
    """
    weapon, rounds_spent = volley.weapon, 0
    for shot in shots:
        rounds_spent += 1
        if (
            _roll_shot(context, shooter, volley, shot, remaining_dice_count - rounds_spent, gm_modifiers)
            == "jam"
        ):
            weapon.jammed = True
            context.log_text(shooter, f"has jammed the {weapon.name}")
            break
    if volley.mode == "full" and shooter.braced_weapon_id == weapon.id:
        shooter.braced_weapon_id = ""
    spend_ammunition(context, shooter, weapon, rounds_spent)


def log_shots_at_allies(
    context: CommandContext[D100State], shooter: D100Combatant, first_event_index: int
) -> None:
    """Count the shots at each ally from `first_event_index` on, and log the counts ahead of those shots."""
    shot_events = context.events[first_event_index:]
    del context.events[first_event_index:]
    shot_counts = Counter(event.target_id for event in shot_events if isinstance(event, RollEvent))
    for target_id, shot_count in shot_counts.items():
        extent = f"{format_count(shot_count, 'shot')} at"
        log_friendly_fire(context, shooter, context.state.combatants[target_id], extent)
    context.events.extend(shot_events)


def _roll_shot(
    context: CommandContext[D100State],
    shooter: D100Combatant,
    volley: Volley,
    shot: Shot,
    remaining_dice_count: int,
    gm_modifiers: list[Modifier],
) -> HitOutcome:
    roll = context.roll_dice("hit", "Roll to hit", shooter, 1, 100, remaining_dice_count)
    target = shot.target
    hit_test = shot.hit_test
    outcome = hit_test.get_outcome(roll.faces[0])
    # Players read this event, so it must not reveal an unseen target's move or pace.
    rating = get_target_number(shot.apparent_modifiers)
    chance = get_outcome_probability(hit_test._replace(chance=rating, target_has_moved=False), "hit")
    event = RollEvent(
        shooter.id,
        "Throw" if volley.weapon.profile.is_thrown else "Shot",
        roll,
        rating,
        chance,
        shot.apparent_modifiers,
        outcome,
        False,
        target.id,
    )
    context.events.append(event)
    if rating != hit_test.chance:
        context.log_text(
            target, f"changed pace unseen: that shot needed {hit_test.chance} or under", is_secret=True
        )
    if not hit_test.target_has_moved:
        target.braced_weapon_id = ""
    if outcome == "hit":
        location = volley.placed or get_hit_location(roll.faces[0], context.state.house_rules.locations)
        event.passed, event.location = True, location
        apply_hit(context, shooter, target, volley.weapon.profile.damage, location, shot.cover, gm_modifiers)
    return outcome


def spend_ammunition(
    context: CommandContext[D100State], shooter: D100Combatant, weapon: Weapon, round_count: int
) -> None:
    if weapon.recharges:
        shooter.recharge_ready_rounds[weapon.id] = context.state.round + weapon.profile.reload.amount + 1
        context.events.append(
            AmmoEvent(
                shooter.id, weapon.name, 0, f"ready in round {shooter.recharge_ready_rounds[weapon.id]}"
            )
        )
    elif weapon.profile.is_thrown:
        if not shooter.sheet.take_loose_rounds(weapon.ammo, 1):  # the one in hand is spent last
            weapon.loaded = 0
        remaining_count = weapon.loaded + shooter.sheet.count_loose_rounds(weapon.ammo)
        context.events.append(AmmoEvent(shooter.id, weapon.name, 1, f"{remaining_count} left"))
    else:
        weapon.loaded -= round_count
        context.events.append(
            AmmoEvent(shooter.id, weapon.name, round_count, f"{weapon.loaded} of {weapon.capacity} left")
        )
