"""Dispatches a posted panel form to the `EncounterWriter`."""

from django.http import QueryDict

from combat.campaigns.permissions import Viewer
from combat.encounters.models import Encounter, LogEntry
from combat.encounters.pending_rolls import get_pending_commands
from combat.encounters.writer import EncounterWriter, lock_encounter
from combat.rules.commands.base import Action
from combat.rules.exceptions import IllegalCommandError
from combat.rules.state import EncounterState
from combat.web.play.autoplay import play_enemies
from combat.web.play.permissions import build_command_form
from combat.web.presenters.encounter import EncounterPresenter

# These apply to the latest version, so they are rejected from a stale page. Values are for the error.
VERSIONED_ACTIONS = {"undo": "undone", "redo": "redone", "next_round": "skipped"}
DICE_ACTIONS = ("type_dice", "roll_for_me", "abandon_dice")


def get_panel_idempotency_key(form_data: QueryDict) -> str:
    """Return the key that a panel's forms share, qualified by `actor` and `do`; "" if there is none."""
    key = form_data.get("key", "")
    return (
        f"{key[:24]}:{form_data.get('actor', '')[:16]}:{form_data.get('do', '')[:20]}".replace("\0", "")
        if key
        else ""
    )


def dispatch_request(
    encounter: Encounter, viewer: Viewer, form_data: QueryDict
) -> tuple[EncounterWriter, LogEntry, QueryDict]:
    """Apply a posted form. Return the writer after its commit, its entry, and the next panel's query."""
    if form_data.get("do") == "play_enemies" and viewer.is_gm:
        return *play_enemies(encounter, viewer, get_panel_idempotency_key(form_data)), _get_panel_options(
            form_data
        )
    with lock_encounter(encounter.pk, viewer, get_panel_idempotency_key(form_data)) as writer:
        return writer, *apply_form(writer, form_data)


def _get_panel_options(form_data: QueryDict) -> QueryDict:
    query = QueryDict(mutable=True)
    if "typed" in form_data:
        query["typed"] = "on"
    query["suggesting"] = form_data.get("suggesting", "")
    return query


def _build_next_query(writer: EncounterWriter, form_data: QueryDict, follow_ups: list[str]) -> QueryDict:
    """Return the query that opens the first of `follow_ups`, with the others as `then`.

    While dice or a prompt are outstanding, all of them stay in `then`.
    """
    query = _get_panel_options(form_data)
    if follow_ups and not (get_pending_commands(writer.encounter, writer.viewer) or _has_prompt(writer)):
        query.update(QueryDict(follow_ups[0]))
        follow_ups = follow_ups[1:]
    if follow_ups:
        query.setlist("then", follow_ups)
    return query


def _has_prompt(writer: EncounterWriter) -> bool:
    return bool(writer.state.prompts and _get_visible_state(writer).prompts)


def _get_visible_state(writer: EncounterWriter) -> EncounterState:
    return EncounterPresenter(writer.encounter, writer.state).get_state(writer.viewer)


def _validate_version(writer: EncounterWriter, form_data: QueryDict) -> None:
    action, version = form_data.get("do", ""), str(writer.encounter.version)
    if writer.viewer.is_gm and action in VERSIONED_ACTIONS and form_data.get("version", version) != version:
        raise IllegalCommandError(
            f"Nothing was {VERSIONED_ACTIONS[action]}: someone else acted first. Check the log."
        )


def apply_form(writer: EncounterWriter, form_data: QueryDict) -> tuple[LogEntry, QueryDict]:
    """Apply `form_data` with `writer`. Return the log entry and the next panel's query."""
    actor_id, next_query = form_data.get("actor", ""), _get_panel_options(form_data)
    if entry := writer.find_duplicate_entry():
        return entry, next_query
    _validate_version(writer, form_data)
    follow_ups = form_data.getlist("then")
    match form_data.get("do"):
        case "undo" | "redo" if not writer.viewer.is_gm:
            raise IllegalCommandError("Only the GM can undo and redo.")
        case "undo":
            return writer.undo(), next_query
        case "redo":
            return writer.redo(), next_query
        case "type_dice" | "roll_for_me" as action:
            entry = writer.supply_dice(
                actor_id, form_data.get("faces", "") if action == "type_dice" else None
            )
            return entry, _build_next_query(writer, form_data, follow_ups)
        case "abandon_dice":
            return writer.cancel_roll(actor_id), next_query
    form = build_command_form(_get_visible_state(writer), writer.viewer, form_data, is_submitted=True)
    entry = writer.execute(
        form.get_command(),
        use_manual_dice="typed" in form_data,
        is_private="private" in form_data and writer.viewer.is_gm,
    )
    if not follow_ups and isinstance(form.option.command, Action):
        follow_ups = [form.build_repeat_query()]
    return entry, _build_next_query(writer, form_data, follow_ups)
