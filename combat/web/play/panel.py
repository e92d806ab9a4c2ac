"""The view model of the action panel: its actor, command menu and command form."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from django.http import QueryDict
from django.urls import reverse

from combat.campaigns.models import generate_token
from combat.campaigns.permissions import Viewer
from combat.exceptions import UserError
from combat.rules.commands.base import Action, GMCommand
from combat.rules.commands.gm import AddNote, RollDice, RollTest
from combat.rules.commands.prompts import AnswerPrompt
from combat.rules.commands.targeting import TargetedAction
from combat.rules.commands.turns import EndTurn
from combat.rules.registry import create_tactics
from combat.rules.tactics import suggest_command
from combat.web.command_form import CommandForm, OptionChip
from combat.web.play import suggestions
from combat.web.play.dispatch import DICE_ACTIONS, get_panel_idempotency_key
from combat.web.play.menu import CommandMenu
from combat.web.play.permissions import build_command_form
from combat.web.play.prompts import list_dice_request_views, list_prompt_views
from combat.web.presenters.encounter import (
    EncounterPresenter,
    build_turn_order_row,
    find_commandable_combatant,
)
from combat.web.presenters.map_canvas import SvgOverlay
from combat.web.presenters.map_fragments import build_command_overlay
from combat.web.presenters.odds import OddsView, build_odds_view
from combat.web.presenters.panel_hash import compute_panel_hash


class ActionPanel:
    """Built from the optional `actor`, `do` and command fields in `form_data`, or else the default action."""

    def __init__(
        self,
        presenter: EncounterPresenter,
        viewer: Viewer,
        form_data: QueryDict,
        cookies: Mapping[str, str],
        error: str = "",
    ) -> None:
        self.viewer, self.encounter, self.error = viewer, presenter.encounter, error
        self.state = state = presenter.get_state(viewer)
        self.idempotency_key, self.panel_hash = generate_token(), compute_panel_hash(presenter, viewer)
        self.act_url = reverse("play:act", args=[viewer.role, self.encounter.pk])
        self.rules_url = reverse("reference:rules", args=[viewer.campaign.pk])
        # panel.js sets this cookie while the "Real dice" checkbox is checked.
        self.manual_dice_cookie = f"real_dice_{viewer.role}_{viewer.campaign.pk}"
        self.use_manual_dice = "typed" in form_data or self.manual_dice_cookie in cookies
        self.entered_faces = {form_data.get("actor", ""): form_data.get("faces", "")}
        self.is_suggesting = viewer.is_gm and form_data.get("suggesting") == "on"

        self.is_running = state.status == "running"
        self.active_combatant = find_commandable_combatant(state, viewer)
        self.can_end_turn = bool(self.active_combatant and not state.prompts)
        self.can_redo = bool(self.encounter.redo_stack)
        self.prompts = list_prompt_views(presenter, viewer)
        self.dice_requests = list_dice_request_views(presenter, viewer)

        # `unconfirmed` holds the key, actor and command of a POST whose response the page never received.
        self.outcome = ""
        if entry_key := get_panel_idempotency_key(unconfirmed := QueryDict(form_data.get("unconfirmed", ""))):
            self.outcome = (
                "applied" if self.encounter.entries.filter(idempotency_key=entry_key).exists() else "missing"
            )
        if self.outcome == "missing":
            # That POST may still arrive, so a retry must reuse its key.
            self.idempotency_key = str(unconfirmed["key"])

        # A form with `follows_turn` is discarded when its actor's turn ends.
        has_turn_ended = "follows_turn" in form_data and not (
            self.active_combatant and self.active_combatant.id == form_data.get("actor")
        )
        is_discarded = has_turn_ended or self.outcome == "applied"
        # The `actor` of a rejected answer names who was asked, not a selected combatant.
        is_answer = form_data.get("do") in (*DICE_ACTIONS, AnswerPrompt.get_tag())
        self.query = QueryDict() if is_discarded or is_answer else form_data
        # The queries of the forms to open after the current one, such as the later steps of a plan.
        self.follow_ups = (
            [] if is_discarded or form_data.get("reset_field") == "then" else form_data.getlist("then")
        )
        requested_actor = (
            state.combatants.get(self.query.get("actor", "")) if viewer.is_gm and self.is_running else None
        )
        self.actor = requested_actor or self.active_combatant
        self.menu = CommandMenu(state, viewer, self.actor)
        self.row = build_turn_order_row(state, self.actor, is_gm=viewer.is_gm) if self.actor else None
        self.sheet_view = presenter.build_sheet_view(viewer, self.actor.id) if self.actor else None

    @cached_property
    def form(self) -> CommandForm | None:
        """The selected command's form; None for an action while a prompt or dice request is open."""
        form = self._build_form() if self.is_running else None
        is_waiting = self.state.prompts or self.dice_requests
        return None if form and is_waiting and isinstance(form.option.command, Action) else form

    @property
    def chips(self) -> list[OptionChip]:
        chips = self.form.chips if self.form else []
        commands = self.viewer.campaign.system.commands
        tags = (QueryDict(query).get("do", "") for query in self.follow_ups)
        if labels := [commands[tag].label for tag in tags if tag in commands]:
            chips.append(OptionChip("then", f"Then: {', '.join(labels)}"))
        return chips

    @cached_property
    def can_undo(self) -> bool:
        """Round 3 is reached only by undoable actions, so the query is needed only before it."""
        return bool(self.dice_requests) or self.state.round > 2 or self.encounter.entries.undoable().exists()

    @property
    def is_won(self) -> bool:
        """True if no enemy is in action. Always false for players, whose state omits hidden enemies."""
        enemies_in_action = (
            combatant.side == "enemy" and combatant.in_action for combatant in self.state.combatants.values()
        )
        return self.viewer.is_gm and self.is_running and not any(enemies_in_action)

    @property
    def follows_turn(self) -> bool:
        return self.actor is self.active_combatant and not self._has_command_type(GMCommand)

    @property
    def can_be_private(self) -> bool:
        return self._has_command_type(RollTest, RollDice, AddNote)

    @property
    def is_private(self) -> bool:
        """A note is private by default. Only a form that was rendered before sends `rendered_values`."""
        return "private" in self.query or (
            self._has_command_type(AddNote) and "rendered_values" not in self.query
        )

    @property
    def map_overlay(self) -> SvgOverlay | None:
        return build_command_overlay(self.state, self.form.option.command if self.form else None)

    @cached_property
    def odds_view(self) -> OddsView | None:
        return build_odds_view(self.state, self.form.option.command) if self.form else None

    @cached_property
    def best_option_query(self) -> str:
        """The query that opens the attack's ranked plans, or "" if they are unavailable."""
        campaign, attack = self.viewer.campaign, self.form and self.form.minimal_command
        is_enabled = campaign.system.iter_attack_plans and (
            self.viewer.is_gm or campaign.players_see_best_option
        )
        if not (is_enabled and self.form and isinstance(attack, TargetedAction)):
            return ""
        # An invalid attack has no odds, but a move or another weapon may make it valid.
        if not (self.odds_view or (self.form.option.error and attack.has_odds())):
            return ""
        return (
            suggestions.build_command_query(attack)
            if attack.out_of_turn or self.state.get_combatant(attack.actor).remaining_actions
            else ""
        )

    @cached_property
    def plan_links(self) -> tuple[list[suggestions.PlanLink], list[suggestions.PlanLink]] | None:
        if not (self.form and "best" in self.query and self.best_option_query):
            return None
        return suggestions.list_plan_links(self.viewer.campaign.system, self.state, self.form.minimal_command)

    @property
    def can_suggest(self) -> bool:
        is_gm_turn = self.viewer.is_gm and self.actor is self.active_combatant and not self.state.prompts
        return is_gm_turn and suggestions.can_receive_suggestions(self.active_combatant)

    def _build_form(self) -> CommandForm | None:
        query = self.query.copy()
        query["actor"] = self.actor.id if self.actor else ""
        if query.get("do") not in (None, "", AnswerPrompt.get_tag(), EndTurn.get_tag()):
            with suppress(UserError):
                return build_command_form(self.state, self.viewer, query, is_submitted=False)
        if self.can_suggest and (self.is_suggesting or "suggest" in query) and "target" not in query:
            command = suggest_command(create_tactics(self.viewer.campaign.system, self.state), self.state)
            return CommandForm(
                type(command), self.state, self.actor, QueryDict(suggestions.build_command_query(command))
            )
        if not self.menu.primary_links:
            return None
        default_link = self.menu.primary_links[0]
        # Selecting a token on the map sends `target` without `do`.
        initial_data = (
            query if query.get("repeated_command") == default_link.tag or "target" in query else None
        )
        return CommandForm(
            default_link.command_type, self.state, self.actor, initial_data, is_gm=self.viewer.is_gm
        )

    def _has_command_type(self, *command_types: type) -> bool:
        return bool(self.form and isinstance(self.form.option.command, command_types))
