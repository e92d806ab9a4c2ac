"""The campaign list, and a campaign's home, settings and house rules pages."""

from contextlib import nullcontext

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count, Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from combat.campaigns.locks import lock_campaign, publish_change
from combat.campaigns.models import Campaign
from combat.characters.models import Character
from combat.encounters.models import Encounter
from combat.encounters.writer import apply_character_command
from combat.exceptions import UserError
from combat.rules.commands.inventory import RestoreCharacter
from combat.services.campaigns import create_campaign
from combat.web.access import get_viewer_or_404
from combat.web.campaigns.forms import NewCampaignForm, SettingsForm
from combat.web.campaigns.house_rules_form import HouseRulesForm
from combat.web.fragments import render_form_page

CLOSED_ENCOUNTERS_PER_PAGE = 8
REST_OPTIONS = ("heal", "repair", "resupply")


@login_required
def list_campaigns(request: HttpRequest) -> HttpResponse:
    form = NewCampaignForm(request.POST or None, instance=Campaign(owner_id=request.user.pk))
    if form.is_valid():
        create_campaign(form.instance)
        return redirect(form.instance)
    party_filter = Q(characters__role="player", characters__archived=False, characters__deleted_at=None)
    running_encounters = Prefetch(
        "encounters", Encounter.objects.running().only("name", "campaign"), to_attr="running_encounters"
    )
    campaigns = Campaign.objects.not_deleted().run_by(request.user).order_by("-created_at")
    campaigns = campaigns.annotate(party_size=Count("characters", filter=party_filter))
    campaigns = campaigns.prefetch_related(running_encounters)
    return render_form_page(request, "campaigns/list.html", {"campaigns": campaigns, "form": form})


def show_campaign(request: HttpRequest, campaign_id: int) -> HttpResponse:
    return _render_campaign_page(request, get_viewer_or_404(request, campaign_id).campaign)


def _render_campaign_page(request: HttpRequest, campaign: Campaign, error: str = "") -> HttpResponse:
    encounters = campaign.encounters.not_deleted().defer("state", "notes")
    closed_encounters = encounters.filter(status=Encounter.Status.CLOSED).order_by("-started_at")
    characters = campaign.characters.in_play().filter(is_spawned=False)
    non_templates = [character for character in characters if not character.is_template]
    context = {
        "campaign": campaign,
        "running_encounter": encounters.running().first(),
        "prepared_encounters": encounters.filter(status=Encounter.Status.PREPARING),
        "closed_encounters": Paginator(closed_encounters, CLOSED_ENCOUNTERS_PER_PAGE).get_page(
            request.GET.get("page")
        ),
        "party": [character for character in non_templates if character.role == Character.Role.PLAYER],
        "gm_characters": [
            character for character in non_templates if character.role != Character.Role.PLAYER
        ],
        "templates": [character for character in characters if character.is_template],
        "rest_options": REST_OPTIONS,
        "error": error,
    }
    return render_form_page(request, "campaigns/detail.html", context)


@require_POST
def rest_party(request: HttpRequest, campaign_id: int) -> HttpResponse:
    viewer = get_viewer_or_404(request, campaign_id)
    campaign = viewer.campaign
    heal, repair, resupply = (name in request.POST for name in REST_OPTIONS)
    try:
        with lock_campaign(campaign_id):
            if encounter := campaign.encounters.running().first():
                raise UserError(f"Close “{encounter.name}” first: the party cannot rest in a fight.")
            for character in campaign.characters.party():
                apply_character_command(
                    viewer, RestoreCharacter(actor=character.key, heal=heal, repair=repair, resupply=resupply)
                )
    except UserError as error:
        return _render_campaign_page(request, campaign, str(error))
    messages.success(request, "The party has rested.")
    return redirect(campaign)


def edit_settings(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    with lock_campaign(campaign_id) if request.POST else nullcontext():
        # The form gets a copy, so that an invalid name does not appear in the page heading.
        form = SettingsForm(request.POST or None, Campaign.objects.get(pk=campaign_id), request.user)
        if form.is_valid():
            campaign.armouries.set(form.cleaned_data.pop("armouries"))
            Campaign.objects.filter(pk=campaign_id).update(**form.cleaned_data)
            publish_change(campaign_id)
    if not form.is_valid():
        return render_form_page(request, "campaigns/settings.html", {"campaign": campaign, "form": form})
    messages.success(request, "Settings saved.")
    return redirect(campaign)


def edit_house_rules(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    form = (
        _save_house_rules(request, campaign_id)
        if request.POST
        else HouseRulesForm(None, campaign.house_rules)
    )
    if form is None:
        messages.success(request, "House rules saved. They apply from now on; the log stays as it is.")
        return redirect("campaigns:house_rules", campaign_id)
    return render_form_page(request, "campaigns/house_rules.html", {"campaign": campaign, "form": form})


def _save_house_rules(request: HttpRequest, campaign_id: int) -> HouseRulesForm | None:
    """Save the posted house rules and return None, or return the form if it is invalid."""
    is_reset_all = "reset_all" in request.POST
    with lock_campaign(campaign_id):
        campaign = Campaign.objects.get(pk=campaign_id)
        form = HouseRulesForm(request.POST, campaign.house_rules)
        if form.has_stale_reset() or not (is_reset_all or form.is_valid()):
            return form
        campaign.house_rules_data = {} if is_reset_all else form.non_default_values
        campaign.save(update_fields=["house_rules_data"])
        publish_change(campaign_id)
    return None
