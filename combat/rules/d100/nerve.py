"""The Nerve test required to fire past a hostile within `THREAT_RANGE` yards."""

from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.exceptions import IllegalCommandError
from combat.rules.geometry import line_of_sight

THREAT_RANGE = 10

DistancesById = dict[str, float]


def list_threats(state: D100State, actor_id: str, target_distances: DistancesById) -> list[D100Combatant]:
    """Return the hostiles last seen within `THREAT_RANGE`, nearest first.

    `target_distances` overrides the measured distance for the combatant ids that it contains.
    """
    shooter = state.combatants[actor_id]
    threats = [
        other
        for other in state.combatants.values()
        if other.is_hostile_to(shooter)
        and other.appears_in_action
        and other.last_seen_position
        and not other.hidden
        and other.role != "scenery"
        and target_distances.get(
            other.id, line_of_sight.get_distance(state, shooter, other, other.last_seen_position)
        )
        <= THREAT_RANGE
    ]
    return line_of_sight.sort_by_distance(state, shooter, threats)


def is_test_required(state: D100State, actor_id: str, target_distances: DistancesById) -> bool:
    return max(target_distances.values(), default=0) > THREAT_RANGE and bool(
        list_threats(state, actor_id, target_distances)
    )


def validate_targets_after_failure(state: D100State, actor_id: str, target_distances: DistancesById) -> None:
    shooter = state.combatants[actor_id]
    if shooter.nerve_failed_round != state.round:
        return
    threats = list_threats(state, actor_id, target_distances)
    if threats and not target_distances.keys() <= {other.id for other in threats}:
        names = " or ".join(other.name for other in threats)
        raise IllegalCommandError(f"{shooter.name}'s Nerve failed this round: only {names} can be shot.")
