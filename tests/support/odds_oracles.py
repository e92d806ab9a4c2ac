"""Independent odds for tests: exact values from icepool, and samples from the engine."""

from collections import Counter
from random import Random

from icepool import Die, Vector, d6

from combat.rules import engine
from combat.rules.commands.base import CommandContext
from combat.rules.commands.prompts import AnswerPrompt
from combat.rules.dice import RandomDiceSource
from combat.rules.events import DamageEvent, RollEvent

JAM = "jam"


def compute_full_auto_odds(shot_count, chance, damage, torso_armour, health):
    """Return (damage die, jam probability) for a D100 full auto burst at one target."""
    torso_roll_count = sum(31 <= int(f"{roll % 100:02}"[::-1]) <= 70 for roll in range(1, chance + 1))
    jam_roll_count = sum(roll % 11 == 0 or roll == 100 for roll in range(chance + 1, 101))
    torso_damage = (damage - torso_armour).clip(0)
    shot_damage = Die(
        [torso_damage, damage, 0],
        times=[torso_roll_count, chance - torso_roll_count, 100 - chance - jam_roll_count],
    )
    total = Die([0])
    for _ in range(shot_count):  # iterate from the last shot, because a jam cancels all later shots
        total = Die([0, shot_damage + total], times=[jam_roll_count, 100 - jam_roll_count])
    return total.clip(0, health), 1 - (1 - jam_roll_count / 100) ** shot_count


def compute_double_attack_odds(pool_size, damage, health):
    """Return a die of (damage, jammed) for both D6 automatic attacks against medium armor."""

    def get_outcome(highest, second_highest):
        return (
            4
            if second_highest == 6
            else 2
            if highest == 6
            else 1
            if highest >= 4
            else 0
            if highest > 1
            else JAM
        )

    def build_outcome_die(dice_count):
        return d6.pool(dice_count).highest(2).expand().map(lambda low, high: str(get_outcome(high, low)))

    def build_damage_die(half_multiplier, is_intact):
        raw_damage = damage * int(half_multiplier) // 2
        return raw_damage.map(
            lambda amount: (
                (amount - (d6 if is_intact else Die([0])))
                .clip(0)
                .map(lambda health_lost: (health_lost, amount > 6))
            )
        )

    def resolve_second_attack(result, health_lost, is_damaged):
        if result == JAM:
            return Vector((health_lost, 1))
        return build_damage_die(result, not is_damaged).map(
            lambda second_damage, _: Vector((min(health, health_lost + second_damage), 0))
        )

    def resolve_first_attack(result):
        if result in (JAM, "0"):
            return Vector((0, int(result == JAM)))
        second_outcomes = build_outcome_die(pool_size - (result == "1"))
        return build_damage_die(result, True).map(
            lambda health_lost, is_damaged: second_outcomes.map(
                lambda second_result: resolve_second_attack(
                    second_result, min(health, health_lost), is_damaged
                )
            )
        )

    return build_outcome_die(pool_size).map(resolve_first_attack)


def sample_outcomes(system, state, commands, run_count):
    """Run `commands` `run_count` times and return the frequency of each statistic and damage total.

    Every second attack is taken, and no combatant takes cover.
    """
    attacker, target_id = state.get_combatant(commands[0].actor), getattr(commands[-1], "target", "")
    dice, counts = RandomDiceSource(Random(1)), Counter()
    for _ in range(run_count):
        context = CommandContext(state.copy(), dice, system)
        for command in commands:
            if not engine.get_validation_error(context.state, command):
                engine.execute_command(context, command)
        while context.state.prompts:
            prompt = context.state.prompts[0]
            choice = "stand" if prompt.kind == "take cover" else prompt.choices[0].key
            engine.execute_command(context, AnswerPrompt(actor=prompt.combatant_id, choice=choice))
        damage_events = [event for event in context.events if isinstance(event, DamageEvent)]
        enemy_events = [
            event for event in damage_events if state.get_combatant(event.combatant_id).side != attacker.side
        ]
        has_hit = any(
            isinstance(event, RollEvent) and event.target_id and event.passed for event in context.events
        )
        counts["any_hit"] += bool(damage_events) or has_hit
        counts["jam"] += any(
            weapon.jammed for weapon in context.state.get_combatant(attacker.id).sheet.weapons
        )
        counts["down"] += any(
            not event.remaining_health and target_id in ("", event.combatant_id) for event in enemy_events
        )
        counts["friendly_damage"] += sum(event.health_lost for event in damage_events) - sum(
            event.health_lost for event in enemy_events
        )
        counts[sum(event.health_lost for event in enemy_events)] += 1
    return Counter({key: count / run_count for key, count in counts.items()})


def assert_odds_match(odds, frequencies, run_count):
    """Assert that `odds` match `frequencies` within 2 / sqrt(`run_count`), at least 4 standard errors."""
    tolerance = 2 / run_count**0.5
    for name in ("any_hit", "jam", "down"):
        assert abs(getattr(odds, name) - frequencies[name]) < tolerance, name
    assert abs(odds.friendly_damage - frequencies["friendly_damage"]) < 10 * tolerance
    for amount in range(len(odds.damage) + 1):
        assert (
            abs(sum(odds.damage[: amount + 1]) - sum(frequencies[value] for value in range(amount + 1)))
            < tolerance
        ), amount
