"""View models of the prompts and manual dice requests that a viewer can answer."""

from dataclasses import dataclass

from combat.campaigns.permissions import Viewer
from combat.encounters.pending_rolls import get_pending_commands
from combat.rules import engine
from combat.rules.commands.prompts import find_open_prompt
from combat.rules.commands.targeting import TargetedAction
from combat.rules.dice import DiceRequest
from combat.rules.events import Forecast
from combat.rules.state import EncounterState, Prompt, PromptChoice
from combat.web.presenters.encounter import EncounterPresenter, list_answerable_prompts
from combat.web.presenters.odds import OddsView, build_odds_view


@dataclass(frozen=True, slots=True)
class ChoiceView:
    key: str
    label: str
    forecasts: list[Forecast]
    odds_view: OddsView | None
    warning: str = ""  # why the choice is not recommended


@dataclass(frozen=True, slots=True)
class PromptView:
    combatant_id: str
    text: str
    choices: list[ChoiceView]
    modifiable_rolls: list[tuple[str, str]]  # the rolls to which the GM's modifier can apply
    max_bonus: int


@dataclass(frozen=True, slots=True)
class DiceRequestView:
    actor: str
    name: str
    request: DiceRequest

    @property
    def max_count(self) -> int:
        return self.request.count + self.request.remaining_dice_count


def list_prompt_views(presenter: EncounterPresenter, viewer: Viewer) -> list[PromptView]:
    """Return the first open prompt of each combatant that has no pending roll."""
    state = presenter.get_state(viewer)
    return [
        _build_prompt_view(state, viewer, prompt)
        for prompt in list_answerable_prompts(state, viewer)
        if prompt is find_open_prompt(state, prompt.combatant_id)
        and prompt.combatant_id not in presenter.encounter.pending_rolls
    ]


def list_dice_request_views(presenter: EncounterPresenter, viewer: Viewer) -> list[DiceRequestView]:
    combatants = presenter.get_state(viewer).combatants
    return [
        DiceRequestView(
            actor,
            roller.name if (roller := combatants.get(pending_command.request.combatant_id)) else "",
            pending_command.request,
        )
        for actor, pending_command in get_pending_commands(presenter.encounter, viewer).items()
    ]


def _build_prompt_view(state: EncounterState, viewer: Viewer, prompt: Prompt) -> PromptView:
    rolls = dict(roll for choice in prompt.choices for roll in choice.modifiable_rolls if viewer.is_gm)
    choices = [_build_choice_view(state, viewer, choice) for choice in prompt.choices]
    choices.sort(key=lambda choice: bool(choice.warning))  # the first is the primary button
    return PromptView(
        prompt.combatant_id, prompt.text, choices, list(rolls.items()), state.max_bonus if rolls else 0
    )


def _build_choice_view(state: EncounterState, viewer: Viewer, choice: PromptChoice) -> ChoiceView:
    if choice.command is None:
        return ChoiceView(choice.key, choice.label, [], None)
    command = viewer.campaign.system.decode_command(choice.command)
    target = state.combatants.get(command.target) if isinstance(command, TargetedAction) else None
    return ChoiceView(
        choice.key,
        choice.label,
        engine.preview_command(state, command)[0],
        build_odds_view(state, command),
        f"{target.name} is already down." if target and not target.in_action else "",
    )
