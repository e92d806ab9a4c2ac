"""Adding, removing and revealing combatants."""

from itertools import chain, islice, product

import msgspec

from combat.rules.board import Explosion, Point
from combat.rules.commands import turns
from combat.rules.commands.base import CommandContext, GMCommand
from combat.rules.exceptions import IllegalCommandError
from combat.rules.geometry import line_of_sight, visibility
from combat.rules.geometry.terrain import get_terrain
from combat.rules.geometry.visibility import update_visibility
from combat.rules.state import MAX_COMBATANTS, Combatant, EncounterState, Role, Side


class NewCombatant(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    id: str
    name: str
    sheet: dict[str, object]
    role: Role
    side: Side
    hidden: bool = False
    position: Point | None = None
    explosion: Explosion | None = None


class AddCombatants(GMCommand, kw_only=True, tag="join"):
    requires_actor = False

    combatants: list[NewCombatant]

    def validate(self, state: EncounterState) -> None:
        if not self.combatants:
            raise IllegalCommandError("Choose someone to add.")
        if len(state.combatants) + len(self.combatants) > MAX_COMBATANTS:
            raise IllegalCommandError(f"An encounter holds at most {MAX_COMBATANTS} combatants.")
        for new_combatant in self.combatants:
            if new_combatant.id in state.combatants:
                raise IllegalCommandError(f"{new_combatant.name} is already in this encounter.")

    def apply_effects(self, context: CommandContext) -> None:
        state = context.state
        for new_combatant in self.combatants:
            combatant = context.system.combatant_type(
                id=new_combatant.id,
                name=new_combatant.name,
                sheet=msgspec.convert(new_combatant.sheet, context.system.sheet_type),
                role=new_combatant.role,
                side=new_combatant.side,
                hidden=new_combatant.hidden and new_combatant.role != "player",
                position=new_combatant.position or find_free_position(state, new_combatant.side),
                explosion=new_combatant.explosion,
            )
            state.combatants[combatant.id] = combatant
            context.log_text(combatant, "joins the fight")
            if combatant.role != "scenery":
                turns.add_to_turn_order(context, combatant)
        update_visibility(state)


class RemoveCombatant(GMCommand, kw_only=True, tag="leave"):
    label = "Remove from the fight"

    deleted: bool = False  # the sheet is discarded, so skip `validate_removal`

    def validate(self, state: EncounterState) -> None:
        if not self.deleted:
            state.validate_removal(state.get_combatant(self.actor))

    def apply_effects(self, context: CommandContext) -> None:
        state = context.state
        combatant = state.get_combatant(self.actor)
        context.log_text(combatant, "leaves the fight")
        del state.combatants[combatant.id]
        state.prompts = [prompt for prompt in state.prompts if prompt.combatant_id != combatant.id]
        line_of_sight.clear_distance_overrides(state, combatant)
        turns.remove_from_turn_order(context, combatant)
        update_visibility(state)


def reveal_combatant(context: CommandContext, combatant: Combatant) -> None:
    if combatant.is_secret:
        combatant.hidden, combatant.last_seen_health_quarters = False, None
        combatant.last_seen_position = combatant.position if context.state.status == "running" else None
        visibility.renumber_revealed_copies(context.state, [combatant])
        update_visibility(context.state)
        context.log_text(combatant, "is revealed")


def find_free_position(state: EncounterState, side: Side) -> Point:
    """Return an unoccupied square: near the left edge for the party, near the right for other sides."""
    if not state.board:
        return Point()
    grid = min(state.board.grid, state.board.width, state.board.height)
    columns, rows = int(state.board.width // grid), int(state.board.height // grid)
    occupied = {(combatant.position.x, combatant.position.y) for combatant in state.combatants.values()}
    terrain = get_terrain(state.board)
    # Order rows from the middle outwards, alternate rows first, so that token labels do not overlap.
    middle_row = rows // 2
    candidate_rows = range(max(0, middle_row - MAX_COMBATANTS), min(rows, middle_row + MAX_COMBATANTS))
    ordered_rows = sorted(candidate_rows, key=lambda row: ((row - middle_row) % 2, abs(row - middle_row)))
    spaced_columns = range(2, min(columns // 2 - 1, MAX_COMBATANTS), 3)
    spaced = product(
        spaced_columns, [row for row in ordered_rows if (row - middle_row) % 2 == 0 and 0 < row < rows - 1]
    )
    packed = product(range(min(columns, MAX_COMBATANTS)), ordered_rows)
    for column, row in chain(islice(spaced, MAX_COMBATANTS), islice(packed, 2 * MAX_COMBATANTS)):
        column = column if side == "party" else columns - 1 - column
        position = Point(round((column + 0.5) * grid, 2), round((row + 0.5) * grid, 2))
        if (position.x, position.y) not in occupied and terrain.has_room_at(position):
            break
    return position
