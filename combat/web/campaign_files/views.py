"""A campaign as a file: download one, and upload one."""

from contextlib import ExitStack
from tempfile import TemporaryFile

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from combat.campaign_files.exporting import export_campaign
from combat.campaign_files.importing import import_campaign
from combat.exceptions import UserError
from combat.web.access import get_viewer_or_404
from combat.web.campaign_files.forms import EXTENSION, ImportForm
from combat.web.progress import acquire_long_request_slot, track_progress


@never_cache
@require_safe
def download_campaign(request: HttpRequest, campaign_id: int) -> HttpResponseBase:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    with ExitStack() as stack:
        file = stack.enter_context(TemporaryFile(dir=settings.TEMPORARY_DIR))
        try:
            with track_progress(request) as on_progress, acquire_long_request_slot():
                map_names = export_campaign(campaign.pk, file, on_progress)
        except UserError as error:
            messages.error(request, f"{error} Nothing was exported.")
            return redirect("campaigns:settings", campaign.pk)
        stack.pop_all()  # The response closes the file.
    if map_names:
        names = ", ".join(f"“{name}”" for name in map_names)
        messages.warning(
            request, f"Exported, except for a picture file that is missing or damaged on the server: {names}."
        )
    file.seek(0)
    name = f"{slugify(campaign.name) or 'campaign'}-{timezone.localdate()}{EXTENSION}"
    return FileResponse(
        file,
        as_attachment=True,
        filename=name,
        content_type="application/octet-stream",
    )


@login_required
def upload_campaign(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            with track_progress(request) as on_progress, acquire_long_request_slot():
                campaign = import_campaign(form.cleaned_data["file"], request.user, on_progress)
        except UserError as error:
            form.add_error("file", f"{error} Nothing was imported.")
        else:
            messages.success(request, f"Imported “{campaign.name}”. Invite the players to take their seats.")
            return redirect(campaign)
    return render(request, "campaign_files/import.html", {"form": form}, status=422 if form.errors else 200)
