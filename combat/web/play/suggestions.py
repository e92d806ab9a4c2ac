"""The panel's links to ranked attack plans and suggested commands."""

from dataclasses import dataclass
from urllib.parse import urlencode

from combat.rules.board import Point
from combat.rules.commands.base import Action, Command
from combat.rules.engine import rank_attack_plans
from combat.rules.formatting import format_points
from combat.rules.plans import AttackPlan
from combat.rules.state import Combatant, EncounterState
from combat.rules.system import RuleSystem
from combat.web.command_form import list_command_fields

TOP_PLAN_COUNT = 4


@dataclass(frozen=True, slots=True)
class PlanLink:
    plan: AttackPlan
    query: str


def build_command_query(command: Command) -> str:
    """Return the query string that opens the panel with the form of `command` filled in."""
    query: dict[str, object] = {"do": command.get_tag()}
    if isinstance(command, Action) and not command.out_of_turn:
        query["follows_turn"] = "on"
    for field in list_command_fields(type(command)):
        name, value = field.name, getattr(command, field.name)
        if isinstance(value, Point):
            query[name] = format_points([value])
        elif isinstance(value, list):
            query[name] = format_points(value) if name == "path" else value or ""
        elif value != field.default or isinstance(value, bool | float):
            query[name] = value
    return urlencode(query, doseq=True)


def build_plan_query(plan: AttackPlan) -> str:
    """Return the query of the plan's first command, with those of the later commands as `then`."""
    follow_ups = [("then", build_command_query(command)) for command in plan.later_commands]
    return "&".join(filter(None, (build_command_query(plan.first_command), urlencode(follow_ups))))


def list_plan_links(
    system: RuleSystem, state: EncounterState, attack: Command
) -> tuple[list[PlanLink], list[PlanLink]]:
    """Return links to the best `TOP_PLAN_COUNT` plans, and links to the remaining plans."""
    links = [PlanLink(plan, build_plan_query(plan)) for plan in rank_attack_plans(system, state, attack)]
    return links[:TOP_PLAN_COUNT], links[TOP_PLAN_COUNT:]


def can_receive_suggestions(combatant: Combatant | None) -> bool:
    return bool(combatant and combatant.role != "player" and combatant.side != "neutral")
