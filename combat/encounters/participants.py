"""Building combatants from characters, spawning from templates, and changing a character's role."""

import re

from combat.campaigns.locks import lock_campaign, publish_change
from combat.campaigns.models import MAX_NAME_LENGTH
from combat.characters import seat_assignment
from combat.characters.models import Character
from combat.encounters.models import Encounter
from combat.exceptions import UserError
from combat.rules.board import Point
from combat.rules.commands.participants import NewCombatant
from combat.rules.state import EncounterState, Side

DEFAULT_SIDES: dict[str, Side] = {"player": "party", "npc": "enemy", "scenery": "neutral"}


def build_new_combatant(
    character: Character, side: Side | None = None, *, hidden: bool = False, position: Point | None = None
) -> NewCombatant:
    return NewCombatant(
        id=character.key,
        name=character.name,
        sheet=character.sheet_data,
        role=character.role,  # type: ignore[arg-type]
        side=side or DEFAULT_SIDES[character.role],
        hidden=hidden,
        position=position,
    )


def spawn_from_template(template: Character, count: int, state: EncounterState) -> list[Character]:
    """Save `count` copies of `template`, numbered after the highest number already in `state`."""
    prefix = template.name[: MAX_NAME_LENGTH - 5].strip()
    matches = (
        re.fullmatch(rf"{re.escape(prefix)} (\d+)", combatant.name) for combatant in state.combatants.values()
    )
    first_number = max((int(match[1]) for match in matches if match), default=0) + 1
    copies = [
        template.copy(f"{prefix} {number}", is_spawned=True)
        for number in range(first_number, first_number + count)
    ]
    return Character.objects.bulk_create(copies)


def change_character_role(character: Character, role: str, *, is_template: bool = False) -> None:
    """Raise `UserError` if the character is in an open encounter, where side and secrecy follow the role."""
    campaign = character.campaign
    with lock_campaign(campaign.pk):
        for encounter in campaign.encounters.exclude(status=Encounter.Status.CLOSED):
            if character.key in encounter.state.get("combatants", ()):
                location = f"“{encounter}”{', which is in the trash,' if encounter.deleted_at else ''}"
                raise UserError(f"Take {character} out of {location} before changing their kind.")
        seat_assignment.unassign_character(campaign, character.key)
        character.role, character.is_template, character.is_spawned = role, is_template, False
        character.save(update_fields=["role", "is_template", "is_spawned"])
        publish_change(campaign.pk)
