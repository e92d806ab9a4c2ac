"""Views that create and set up an encounter, add combatants to it, and edit its notes."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from armoury.merge import ThreeWayMerge
from combat.campaigns.locks import lock_campaign, publish_change
from combat.encounters.models import Encounter
from combat.encounters.participants import build_new_combatant
from combat.encounters.repository import load_state
from combat.encounters.writer import EncounterWriter, lock_encounter
from combat.exceptions import UserError
from combat.rules.commands.participants import AddCombatants
from combat.rules.state import MAX_COMBATANTS, EncounterState
from combat.services.trash import purge_unused_copies
from combat.web.access import get_encounter_or_404, get_viewer_or_404
from combat.web.encounter_setup.forms import (
    SIDE_CHOICES,
    AddCombatantsForm,
    CombatantFormSet,
    NotesForm,
    RangeForm,
    StandaloneNotesForm,
    StartForm,
)
from combat.web.encounter_setup.tiebreak_views import enter_tiebreak_dice
from combat.web.fragments import render_form_page
from combat.web.maps.encounter_views import build_placement_context

NEXT_URL_NAMES = {"map": "maps:choose", "simulate": "simulator:page"}


class SetupForms:
    """The setup page's forms. They share one `<form>`, so starting also saves every pending edit."""

    def __init__(self, data: QueryDict | None, encounter: Encounter, state: EncounterState) -> None:
        self.merge = ThreeWayMerge(data)
        self.notes_form = NotesForm(data, encounter)
        self.combatant_forms = CombatantFormSet(data, state, self.merge)
        self.add_form = AddCombatantsForm(data, encounter.campaign, state)
        self.range_form = RangeForm(data, state)
        self.start_form = StartForm(data, state)
        self.merge.merge_form(self.notes_form)
        self.merge.merge_form(self.range_form)

    def apply(self, writer: EncounterWriter, *, start: bool) -> None:
        if self.merge.conflicts:
            raise UserError("Nothing was saved.")
        forms = (self.notes_form, self.combatant_forms, self.add_form, self.range_form)
        if not (all(form.is_valid() for form in forms) and self.start_form.is_valid()):
            raise UserError("Nothing was saved. Correct what is marked below.")
        for form in forms:
            form.apply(writer)
        if start:
            self.start_form.apply(writer)


@require_POST
def create_encounter(request: HttpRequest, campaign_id: int) -> HttpResponse:
    viewer = get_viewer_or_404(request, campaign_id)
    campaign = viewer.campaign
    with lock_campaign(campaign_id):
        encounter = campaign.encounters.create(name=f"Encounter {campaign.encounters.count() + 1}")
        if party := campaign.characters.party()[:MAX_COMBATANTS]:
            with lock_encounter(encounter.pk, viewer) as writer:
                writer.execute(
                    AddCombatants(combatants=[build_new_combatant(character) for character in party])
                )
    return redirect("encounter_setup:encounter", encounter.pk)


def prepare_encounter(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id)
    if encounter.status != Encounter.Status.PREPARING:
        if "notes" in request.POST:
            messages.warning(request, "The fight had already started, so the line-up was not changed.")
            return edit_notes(request, encounter_id)
        return redirect(encounter)
    if encounter.pending_rolls:
        return enter_tiebreak_dice(request, encounter, viewer)
    error_message = ""
    if request.POST:
        setup_forms = None
        try:
            with lock_encounter(encounter_id, viewer) as writer:
                if writer.state.status == "preparing":
                    setup_forms = SetupForms(request.POST, writer.encounter, writer.state)
                    setup_forms.apply(writer, start="start" in request.POST)
            if setup_forms and setup_forms.combatant_forms.has_removals:
                purge_unused_copies(encounter.campaign_id)  # outside the lock, because it reads every log
            if url_name := NEXT_URL_NAMES.get(request.POST.get("then", "")):
                return redirect(url_name, encounter_id)
            return _redirect_to_encounter(writer.encounter)
        except UserError as error:
            error_message = str(error)
            encounter.refresh_from_db()
    state = load_state(encounter)
    context = {
        "campaign": viewer.campaign,
        "viewer": viewer,
        "encounter": encounter,
        "state": state,
        "setup_forms": SetupForms(request.POST or None, encounter, state),
        "side_choices": SIDE_CHOICES,
        "running_encounter": viewer.campaign.encounters.running().only("name", "campaign").first(),
        "error": error_message,
    }
    return render_form_page(
        request, "encounter_setup/encounter.html", context | build_placement_context(encounter, viewer, state)
    )


def add_combatants(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id)
    campaign, error_message = viewer.campaign, ""
    if request.POST:
        try:
            with lock_encounter(encounter_id, viewer) as writer:
                form = AddCombatantsForm(request.POST, campaign, writer.state)
                if not (form.is_valid() and form.apply(writer)):
                    raise UserError(
                        "Correct what is marked below." if form.errors else "Choose someone to add."
                    )
            return _redirect_to_encounter(encounter)
        except UserError as error:
            error_message = str(error)
    form = AddCombatantsForm(request.POST or None, campaign, load_state(encounter), request.GET.get("q", ""))
    context = {"campaign": campaign, "encounter": encounter, "form": form, "error": error_message}
    return render_form_page(request, "encounter_setup/add.html", context)


def edit_notes(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id)
    form = StandaloneNotesForm(None, encounter)
    if request.POST:
        with lock_encounter(encounter_id, viewer) as writer:
            form = StandaloneNotesForm(request.POST, writer.encounter)
            if form.is_valid():
                form.apply(writer)
                publish_change(encounter.campaign_id)
                return _redirect_to_encounter(encounter)
    context = {"campaign": viewer.campaign, "encounter": encounter, "form": form}
    return render_form_page(request, "encounter_setup/notes.html", context)


def _redirect_to_encounter(encounter: Encounter) -> HttpResponse:
    if encounter.status == Encounter.Status.PREPARING:
        return redirect("encounter_setup:encounter", encounter.pk)
    return redirect(encounter)
