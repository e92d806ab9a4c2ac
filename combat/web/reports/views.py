"""An encounter's summary page and log downloads, filtered for the viewer's role."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_GET

from combat.campaigns.permissions import Viewer, ViewerRole
from combat.encounters import log
from combat.encounters.models import Encounter
from combat.encounters.repository import load_state
from combat.web.access import get_encounter_or_404
from combat.web.presenters.log import LogEntryView, build_entry_view
from combat.web.reports import transcripts
from combat.web.reports.summary import EncounterSummary

RETURN_URL_NAMES = {"player": "play:phone", "screen": "play:screen"}


@require_GET
def show_summary(request: HttpRequest, role: ViewerRole, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id, role)
    context = {
        "encounter": encounter,
        "viewer": viewer,
        "summary": EncounterSummary(encounter, is_gm=viewer.is_gm),
        "return_url": reverse(RETURN_URL_NAMES[role], args=[encounter.campaign_id])
        if role in RETURN_URL_NAMES
        else "",
    }
    return render(request, "reports/summary.html", context)


@require_GET
def download_markdown_log(request: HttpRequest, role: ViewerRole, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id, role)
    text = transcripts.format_markdown(encounter.name, _iter_entry_views(encounter, viewer))
    return _build_download_response(encounter, text.encode(), "text/markdown", "md")


@require_GET
def download_csv_log(request: HttpRequest, role: ViewerRole, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id, role)
    text = transcripts.format_csv(_iter_entry_views(encounter, viewer))
    return _build_download_response(
        encounter, text.encode("utf-8-sig"), "text/csv", "csv"
    )  # Excel needs the BOM


def _iter_entry_views(encounter: Encounter, viewer: Viewer) -> Iterator[LogEntryView]:
    entries, is_gm = log.get_visible_entries(encounter, is_gm=viewer.is_gm), viewer.is_gm
    for entry in log.iter_decoded_entries(entries, load_state(encounter).combatants, is_gm=is_gm):
        yield build_entry_view(entry, is_gm=is_gm)


def _build_download_response(
    encounter: Encounter, content: bytes, media_type: str, extension: str
) -> HttpResponse:
    disposition = content_disposition_header(
        True, f"{slugify(encounter.name) or 'encounter'}-log.{extension}"
    )
    return HttpResponse(content, f"{media_type}; charset=utf-8", headers={"Content-Disposition": disposition})
