"""Views for upload, import preview and export."""

from datetime import timedelta

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.timezone import now

from armoury import import_export, statlines
from armoury.models import KIND_PLURALS, Upload, delete_uploads
from armoury.permissions import log_admin_change
from armoury.spreadsheets.import_plan import ImportPlan
from armoury.staging import ConcurrentChangeError, ProgressCallback
from combat.web.armoury.access import get_armoury_or_404
from combat.web.armoury.import_forms import ConfirmForm, UploadForm
from combat.web.armoury.import_options import ImportOptions
from combat.web.armoury.import_preview import ImportPreview
from combat.web.fragments import render_form_page
from combat.web.progress import ServerBusyError, acquire_long_request_slot, track_progress

UPLOAD_RETENTION = timedelta(days=1)


def upload_spreadsheet(request: HttpRequest, pk: int) -> HttpResponse:
    armoury = get_armoury_or_404(request, pk, require_edit=True)
    upload = Upload(armoury=armoury, user_id=request.user.pk)
    form = UploadForm(upload, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if not form.is_valid():
        layouts = statlines.SYSTEMS[armoury.system].layouts
        headings = {KIND_PLURALS[kind]: layout.headings for kind, layout in layouts.items()}
        return render_form_page(
            request, "armoury/upload.html", {"armoury": armoury, "form": form, "headings": headings}
        )
    delete_uploads(
        Upload.objects.filter(
            Q(armoury=armoury, user=upload.user_id) | Q(created__lt=now() - UPLOAD_RETENTION)
        )
    )
    upload.save_document(form.document)
    return redirect("armoury:import_preview", pk, upload.pk)


def preview_import(request: HttpRequest, pk: int, upload_pk: int) -> HttpResponse:
    """Preview on GET and import on POST. Both read the curator's choices from the query string."""
    armoury = get_armoury_or_404(request, pk, require_edit=True)
    upload = armoury.uploads.filter(pk=upload_pk, user=request.user.pk).first()
    if not upload or not (document := upload.load_document()):
        messages.info(request, "That table has been imported already, or a newer one took its place.")
        return redirect("armoury:browse", pk)
    options = ImportOptions(document, statlines.SYSTEMS[armoury.system], request.GET)
    plan = import_export.plan_import(options.contents, armoury)
    form = ConfirmForm(plan, request.POST if request.method == "POST" else None)
    is_ready = plan.counts["bad"] < len(plan.rows) and not any(
        section.duplicate_targets for section in plan.contents.sections if not section.is_excluded
    )
    if is_ready and form.is_valid():
        try:
            with track_progress(request) as on_progress, acquire_long_request_slot():
                return _execute_import(request, upload, plan, on_progress)
        except (ConcurrentChangeError, ServerBusyError) as error:
            messages.error(request, str(error))
            return redirect(request.get_full_path())
    context = {"armoury": armoury, "upload": upload, "plan": plan, "preview": ImportPreview(plan, options)}
    return render_form_page(request, "armoury/import.html", {**context, "form": form, "is_ready": is_ready})


def _execute_import(
    request: HttpRequest, upload: Upload, plan: ImportPlan, on_progress: ProgressCallback
) -> HttpResponse:
    rows = plan.list_importable_rows(with_conversions=True)
    import_export.import_rows(upload.armoury, rows, on_progress)
    if not upload.armoury.owner_id and (saved := import_export.list_imported_items(upload.armoury, rows)):
        log_admin_change(request, [upload.armoury, *saved], f"Imported from {upload.name}.")
    delete_uploads(Upload.objects.filter(pk=upload.pk))
    counts = plan.counts | {"bad": plan.problem_count}
    report = "Imported: {new:,} new, {changed:,} changed, {same:,} the same, {bad:,} left out."
    messages.success(request, report.format_map(counts))
    return redirect(reverse("armoury:browse", args=[upload.armoury_id], query={"kind": rows[0].kind}))


def export_armoury(request: HttpRequest, pk: int, file_format: str) -> HttpResponse:
    armoury = get_armoury_or_404(request, pk)
    if file_format not in import_export.CONTENT_TYPES:
        raise Http404
    parts = import_export.build_export_parts(armoury)
    part_numbers = [str(number) for number in range(1, len(parts) + 1)]
    part_number = request.GET.get("part", "1" if len(parts) == 1 else "")
    # An edit moves the boundaries between parts, so parts of two revisions could omit an item.
    is_stale = request.GET.get("revision", str(armoury.revision)) != str(armoury.revision)
    if is_stale or part_number not in part_numbers:
        context = {"armoury": armoury, "part_numbers": part_numbers, "file_format": file_format}
        return render(request, "armoury/export_parts.html", {**context, "is_stale": is_stale})
    stem = import_export.format_part_stem(
        slugify(armoury.name, True) or "armoury", int(part_number), len(parts)
    )
    disposition = content_disposition_header(True, f"{stem}.{file_format}")
    return HttpResponse(
        import_export.encode_tables(parts[int(part_number) - 1], file_format),
        content_type=import_export.CONTENT_TYPES[file_format],
        headers={"Content-Disposition": disposition},
    )
