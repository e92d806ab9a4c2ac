"""The fields of the Fire form for a weapon with a Blast radius."""

from combat.rules.commands.targeting import add_group_field, add_sightline_fields, list_target_candidates
from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry import line_of_sight


def add_blast_fields(
    state: D100State, shooter: D100Combatant, target: D100Combatant, form: FormBuilder
) -> None:
    """`state` has `shooter` at the position that they attack from."""
    point = form.add_point("point", "Or aim at a point", dependency_key=target.id) if state.board else None
    sightline = (
        line_of_sight.get_sightline_to_point(state, shooter, point)
        if point
        else line_of_sight.get_sightline(state, shooter, target)
    )
    sightline.cover = "" if point else target.cover  # cover on the map is measured from the burst
    add_sightline_fields(state, form, sightline, point or target.id)
    others = [
        (other, label) for other, label in list_target_candidates(state, shooter) if other.id != target.id
    ]
    if others and not state.board:
        add_group_field(state, form, "Also in the blast", others, [], target.id)
