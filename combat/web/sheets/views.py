"""Views that list, create, show, edit, copy and archive characters."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from combat.campaigns.locks import lock_campaign, publish_change
from combat.campaigns.permissions import Viewer
from combat.characters.available_items import find_updated_profiles
from combat.characters.models import Character
from combat.encounters.participants import change_character_role
from combat.encounters.writer import apply_character_command, find_running_encounter
from combat.exceptions import UserError
from combat.rules.commands.inventory import RestoreCharacter
from combat.web.access import get_viewer_or_404
from combat.web.fragments import render_form_page
from combat.web.sheets.access import build_sheet_context, get_character_or_404
from combat.web.sheets.forms import CopyForm, EditCharacterForm, NewCharacterForm, get_role_fields
from combat.web.sheets.skills import list_unused_skills

CHARACTERS_PER_PAGE = 30
LIST_FILTERS = {
    "regulars": ("In the campaign", Q(archived=False, is_spawned=False)),
    "spawned": ("Met in encounters", Q(archived=False, is_spawned=True)),
    "archived": ("Archived", Q(archived=True)),
    "all": ("Everyone", Q()),
}


def list_characters(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    _, list_filter = LIST_FILTERS.get(request.GET.get("shelf", ""), LIST_FILTERS["regulars"])
    characters = campaign.characters.not_deleted().matching_name(request.GET.get("q", "")).filter(list_filter)
    page = Paginator(characters, CHARACTERS_PER_PAGE).get_page(request.GET.get("page"))
    filter_labels = {key: label for key, (label, _) in LIST_FILTERS.items()}
    return render(
        request, "sheets/list.html", {"campaign": campaign, "page": page, "filter_labels": filter_labels}
    )


def create_character(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    form = NewCharacterForm(request.POST or None, campaign, request.GET.get("kind", "player"))
    if not form.is_valid():
        return render_form_page(request, "sheets/new.html", {"campaign": campaign, "form": form})
    character = form.save()
    publish_change(campaign_id)
    if "another" in request.POST:
        messages.success(request, f"{character} is ready.")
        return redirect(request.get_full_path())
    return redirect(character)


def show_character(request: HttpRequest, campaign_id: int, key: str) -> HttpResponse:
    return _render_sheet_page(request, *get_character_or_404(request, campaign_id, key))


def _render_sheet_page(
    request: HttpRequest, character: Character, viewer: Viewer, error: str = ""
) -> HttpResponse:
    campaign, sheet = viewer.campaign, character.sheet
    updated_profiles = find_updated_profiles(campaign, sheet) if viewer.can_edit(character.key) else {}
    context = build_sheet_context(character, viewer) | {
        "sheet_view": sheet.build_view(campaign.house_rules),
        "gm_notes": sheet.gm_notes if viewer.is_gm else "",
        "outdated_item_names": [item.name for item in sheet.iter_items() if item.id in updated_profiles],
        "unused_skills": list_unused_skills(campaign, sheet) if viewer.can_edit(character.key) else [],
        "running_encounter": find_running_encounter(character) if viewer.is_gm else None,
        "error": error,
    }
    return render_form_page(request, "sheets/detail.html", context)


def edit_character(request: HttpRequest, campaign_id: int, key: str) -> HttpResponse:
    character, viewer = get_character_or_404(request, campaign_id, key, for_edit=True)
    if not request.POST:
        form = EditCharacterForm(None, character, is_gm=viewer.is_gm)
    else:
        try:
            with lock_campaign(campaign_id):
                character = get_object_or_404(viewer.campaign.characters.not_deleted(), key=key)
                form = EditCharacterForm(request.POST, character, is_gm=viewer.is_gm)
                if form.is_valid():
                    if command := form.get_command():
                        apply_character_command(viewer, command)
                    if form.new_kind:
                        change_character_role(character, **get_role_fields(form.new_kind))
                    return redirect(character)
        except UserError as error:
            form.add_error(None, str(error))
    context = build_sheet_context(character, viewer) | {"form": form}
    return render_form_page(request, "sheets/edit.html", context)


def copy_character(request: HttpRequest, campaign_id: int, key: str) -> HttpResponse:
    """Copy a character, and restore the copy's health, items and ammunition."""
    character, viewer = get_character_or_404(request, campaign_id, key, gm_only=True)
    kind = request.GET.get("kind", character.kind)
    form = CopyForm(request.POST or None, initial={"name": character.name, "kind": kind})
    if not form.is_valid():
        context = build_sheet_context(character, viewer) | {"form": form}
        return render_form_page(request, "sheets/copy.html", context)
    character_copy = Character.from_sheet(
        viewer.campaign,
        form.cleaned_data["name"],
        character.sheet,
        **get_role_fields(form.cleaned_data["kind"]),
    )
    with lock_campaign(campaign_id):
        character_copy.save()
        apply_character_command(
            viewer, RestoreCharacter(actor=character_copy.key, heal=True, repair=True, resupply=True)
        )
    messages.success(request, f"Copied from {character}.")
    return redirect(character_copy)


@require_POST
def set_archived(request: HttpRequest, campaign_id: int, key: str) -> HttpResponse:
    """Set `archived` to whether the POST data has `archive`, and clear `is_spawned`."""
    character, viewer = get_character_or_404(request, campaign_id, key, gm_only=True)
    archived = "archive" in request.POST
    with lock_campaign(campaign_id):
        if archived and (encounter := find_running_encounter(character)):
            return _render_sheet_page(
                request, character, viewer, f"Take {character} out of “{encounter}” first."
            )
        character.archived, character.is_spawned = archived, False
        character.save(update_fields=["archived", "is_spawned"])
        publish_change(campaign_id)
    return redirect(character)
