"""The page that replaces the setup page while `StartEncounter` waits for manual tiebreak dice."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from combat.campaigns.permissions import Viewer
from combat.encounters.models import Encounter
from combat.encounters.writer import lock_encounter
from combat.exceptions import UserError
from combat.web.fragments import render_form_page
from combat.web.play.dispatch import apply_form
from combat.web.play.prompts import list_dice_request_views
from combat.web.presenters.encounter import EncounterPresenter


def enter_tiebreak_dice(request: HttpRequest, encounter: Encounter, viewer: Viewer) -> HttpResponse:
    error_message = ""
    if "do" in request.POST:
        try:
            with lock_encounter(encounter.pk, viewer) as writer:
                apply_form(writer, request.POST)
            return redirect("encounter_setup:encounter", encounter.pk)
        except UserError as error:
            error_message = str(error)
    elif request.POST:
        error_message = "Finish or cancel the roll-off before you change the encounter."
    context = {
        "campaign": viewer.campaign,
        "encounter": encounter,
        "dice_request": list_dice_request_views(EncounterPresenter(encounter), viewer)[0],
        "error": error_message,
    }
    return render_form_page(request, "encounter_setup/tiebreak.html", context)
