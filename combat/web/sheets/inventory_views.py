"""Views that show a character's inventory, issue items from armouries and run item commands."""

from collections import Counter
from typing import Any
from urllib.parse import urlencode

import msgspec
from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect

from armoury.merge import ThreeWayMerge
from armoury.models import KIND_PLURALS
from combat.campaigns.locks import lock_campaign
from combat.characters.available_items import DEFAULT_QUANTITIES, find_updated_profiles, get_available_items
from combat.characters.models import Character
from combat.encounters.writer import apply_character_command, build_single_character_state, server_dice
from combat.exceptions import UserError
from combat.rules.commands.ammunition import SetAmmunition
from combat.rules.commands.base import Command
from combat.rules.commands.inventory import (
    DiscardItem,
    HoldWeapon,
    IssueItem,
    RefreshItem,
    RestoreCharacter,
    WearArmour,
    get_quantity_label,
)
from combat.rules.engine import build_option, resolve_command
from combat.rules.form_schema import FormBuilder
from combat.rules.state import EncounterState
from combat.web.command_form import CommandForm, build_django_field
from combat.web.fragments import HtmxRequest, render_form_page
from combat.web.sheets.access import build_sheet_context, get_character_or_404

MAX_SEARCH_RESULTS = 12
SHEET_COMMAND_TAGS = ("set_ammunition", "restore")


def edit_inventory(request: HtmxRequest, campaign_id: int, key: str) -> HttpResponse:
    character, viewer = get_character_or_404(request, campaign_id, key, for_edit=True)
    context = build_sheet_context(character, viewer)
    if request.POST:
        is_issue = "stock" in request.POST
        try:
            with lock_campaign(campaign_id):
                character.refresh_from_db(fields=["sheet_data"])
                command = (_build_issue_command if is_issue else _build_item_command)(character, request.POST)
                apply_character_command(viewer, command)
        except UserError as error:
            context["issue_error" if is_issue else "error"] = error
        else:
            if isinstance(command, IssueItem):
                messages.success(request, f"Issued: {command.profile['name']}.")
            return redirect(request.get_full_path())
    context |= _build_search_context(character, request.GET)
    if request.htmx:
        return render_form_page(request, "sheets/inventory.html#search_results", context)
    return render_form_page(request, "sheets/inventory.html", context | _build_inventory_context(character))


def run_sheet_command(request: HtmxRequest, campaign_id: int, key: str, name: str) -> HttpResponse:
    """Show or submit the form of command `name`. htmx reloads its fields when the weapon changes."""
    character, viewer = get_character_or_404(request, campaign_id, key, for_edit=True)
    command_type = viewer.campaign.system.commands.get(name)
    if command_type is None or name not in SHEET_COMMAND_TAGS:
        raise Http404
    context = build_sheet_context(character, viewer)
    try:
        if not request.POST:
            context |= _build_command_context(command_type, character, request.GET, is_submitted=False)
        else:
            with lock_campaign(campaign_id):
                character.refresh_from_db(fields=["sheet_data"])
                context |= _build_command_context(command_type, character, request.POST, is_submitted=True)
                if "merge" in context and context["merge"].conflicts:
                    raise UserError("Nothing was saved.")
                apply_character_command(viewer, context["form"].get_command())
            return redirect("sheets:inventory", campaign_id, key)
    except UserError as error:
        if "form" not in context:
            messages.error(request, str(error))
            return redirect("sheets:inventory", campaign_id, key)
        context["error"] = error
    return render_form_page(
        request, "sheets/command.html#fields" if request.htmx else "sheets/command.html", context
    )


def _build_command_context(
    command_type: type[Command], character: Character, data: QueryDict, *, is_submitted: bool
) -> dict[str, Any]:
    state, context = build_single_character_state(character), {}
    actor = state.get_combatant(character.key)
    if issubclass(command_type, SetAmmunition):
        # With only the weapon chosen, every other field defaults to its stored value.
        stored_form = CommandForm(
            command_type, state, actor, QueryDict(urlencode({"weapon": data.get("weapon", "")}))
        )
        merge = context["merge"] = ThreeWayMerge(data if is_submitted else None)
        for field in stored_form.option.fields:
            if field.name != "weapon":
                stored_value = stored_form.values[field.name]
                merge.merge_field(field.name, build_django_field(field), stored_value, field.label)
        data = merge.data if is_submitted else data
    return {**context, "form": CommandForm(command_type, state, actor, data, is_submitted=is_submitted)}


def _build_search_context(character: Character, query: QueryDict) -> dict[str, Any]:
    search_text, kind = query.get("q", "").replace("\0", ""), query.get("kind", "")
    items = get_available_items(character.campaign).matching(search_text)
    items = items.select_related("armoury").annotate(armoury_name=F("armoury__name"))
    results = list((items.filter(kind=kind) if kind in KIND_PLURALS else items)[: MAX_SEARCH_RESULTS + 1])
    sheet_type = character.campaign.system.sheet_type
    name_counts = Counter(item.name for item in results)
    return {
        "search_results": [
            (
                item,
                DEFAULT_QUANTITIES[item.kind],
                get_quantity_label(sheet_type, item.kind, item.profile),
                name_counts[item.name] > 1,
            )
            for item in results[:MAX_SEARCH_RESULTS]
        ],
        "has_more_results": len(results) > MAX_SEARCH_RESULTS,
        "kinds": KIND_PLURALS,
        "search_query": urlencode({"q": search_text, "kind": kind}),
    }


def _build_inventory_context(character: Character) -> dict[str, Any]:
    """Return the carried items and, for each button, the items on which it is valid and has an effect."""
    state, system = build_single_character_state(character), character.campaign.system
    combatant = state.get_combatant(character.key)
    sheet, sheet_view = combatant.sheet, combatant.sheet.build_view(state.house_rules)
    restored_state = resolve_command(
        system, state, RestoreCharacter(actor=combatant.id, repair=True, resupply=True), server_dice
    ).state
    restored_items = restored_state.get_combatant(combatant.id).sheet.iter_items()
    options = (
        build_option(system.commands[name], state, combatant, FormBuilder())
        for name in SHEET_COMMAND_TAGS
        if name in system.commands
    )
    return {
        "sheet_view": sheet_view,
        "items": (*sheet_view.weapons, *sheet_view.armour, *sheet_view.gear),
        "commands": [(option.tag, option.label) for option in options if option],
        "off_hand_weapon_ids": [
            weapon.id for weapon in sheet.weapons if _can_hold_in_off_hand(state, combatant.id, weapon.id)
        ],
        "restorable_item_ids": [
            item.id
            for item, restored_item in zip(sheet.iter_items(), restored_items, strict=True)
            if item != restored_item
        ],
        "has_selectable_armour": any(armour.is_held for armour in sheet_view.armour),
        "updated_profiles": find_updated_profiles(character.campaign, sheet),
    }


def _can_hold_in_off_hand(state: EncounterState, actor: str, weapon: str) -> bool:
    try:
        HoldWeapon(actor=actor, weapon=weapon, hand="off").validate(state)
    except UserError:
        return False
    return True


def _build_issue_command(character: Character, data: QueryDict) -> IssueItem:
    error_messages = {"invalid_choice": "The selected item is no longer in this campaign’s armouries."}
    item_field = forms.ModelChoiceField(
        get_available_items(character.campaign), error_messages=error_messages
    )
    try:
        item: Any = item_field.clean(data["stock"])
        quantity = forms.IntegerField().clean(data.get("quantity"))
    except forms.ValidationError as error:
        raise UserError(error.messages[0]) from None
    return IssueItem.from_profile(character.key, item.kind, item.profile, item.uid, quantity)


def _build_item_command(character: Character, data: QueryDict) -> Command:
    actor, item = character.key, data.get("item", "")
    # The id of a discarded item is reused, so on a stale page it can refer to another item.
    item_names = {carried.id: carried.name for carried in character.sheet.iter_items()}
    if item in item_names and data.get("item_name", item_names[item]) != item_names[item]:
        raise UserError(f"“{data['item_name']}” is no longer carried. The list below is up to date.")
    match data.get("do"):
        case "main" | "off" | "none" as hand:
            return HoldWeapon(actor=actor, weapon=item, hand=hand)
        case "wear":
            return WearArmour(actor=actor, item=item)
        case "discard":
            return DiscardItem(actor=actor, item=item)
        case "restore":
            return RestoreCharacter(actor=actor, item=item, repair=True, resupply=True)
        case "refresh" if updated_profile := find_updated_profiles(character.campaign, character.sheet).get(
            item
        ):
            return RefreshItem(actor=actor, item=item, profile=msgspec.to_builtins(updated_profile))
    raise UserError("That item action no longer applies. The list below is up to date.")
