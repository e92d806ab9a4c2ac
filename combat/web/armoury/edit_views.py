"""Views that create, copy, edit and delete armouries and items."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.contrib.admin.models import ADDITION, CHANGE, DELETION
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from armoury import copying
from armoury.copying import publish_copy, stage_copy
from armoury.forms import ArmouryForm, build_item_form_class
from armoury.merge import lock_row
from armoury.models import KINDS, Armoury, Item
from armoury.permissions import log_admin_change
from armoury.statlines import StatlineError
from combat.web.armoury.access import get_armoury_or_404, get_item_or_404
from combat.web.fragments import render_form_page
from combat.web.progress import ServerBusyError, acquire_long_request_slot, track_progress


@login_required
def create_armoury(request: HttpRequest) -> HttpResponse:
    return _handle_armoury_form(request, Armoury(owner_id=request.user.pk))


def edit_armoury(request: HttpRequest, pk: int) -> HttpResponse:
    with _lock_on_post(request, Armoury, pk):
        return _handle_armoury_form(request, get_armoury_or_404(request, pk, require_edit=True))


def _handle_armoury_form(request: HttpRequest, armoury: Armoury) -> HttpResponse:
    form = ArmouryForm(request.POST or None, instance=armoury)
    if not form.is_valid():
        return render_form_page(request, "armoury/armoury_form.html", {"form": form, "armoury": armoury})
    log_admin_change(request, [form.save()], "Changed Name.")
    return redirect("armoury:browse", armoury.pk)


@require_POST
def delete_armoury(request: HttpRequest, pk: int) -> HttpResponse:
    _delete_and_log(request, get_armoury_or_404(request, pk, require_edit=True))
    return redirect("armoury:index")


def create_item(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    return _handle_item_form(request, _build_unsaved_item(request, pk, kind), ADDITION)


def edit_item(request: HttpRequest, pk: int, item_pk: int) -> HttpResponse:
    with _lock_on_post(request, Item, item_pk):
        return _handle_item_form(request, get_item_or_404(request, pk, item_pk, require_edit=True), CHANGE)


def _handle_item_form(request: HttpRequest, item: Item, action: int) -> HttpResponse:
    form = build_item_form_class(item.layout)(request.POST or None, instance=item)
    if not form.is_valid():
        return render_form_page(
            request, "armoury/item_form.html", {"form": form, "item": item, "armoury": item.armoury}
        )
    changed = ", ".join(str(form[name].label) for name in form.changed_data)
    log_admin_change(request, [form.save()], f"Set {changed or 'nothing'}.", action)
    messages.success(request, f"Saved {item}.")
    return redirect("armoury:item", item.armoury_id, item.pk)


@require_POST
def preview_item(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    """Render the item card or the errors for unsaved form data. Name uniqueness is not validated."""
    item = _build_unsaved_item(request, pk, kind)
    try:
        item.profile = item.layout.parse_cells(
            {column.heading: request.POST.get(column.field, "") for column in item.layout.columns}
        )
    except StatlineError as error:
        context = {
            "errors": [cell_error for cell_error in error.errors if cell_error.value.strip()],
            "missing_headings": [
                cell_error.column for cell_error in error.errors if not cell_error.value.strip()
            ],
        }
        return render(request, "armoury/preview.html", context)
    return render(request, "armoury/preview.html", {"item": item})


@require_POST
def copy_item(request: HttpRequest, pk: int, item_pk: int) -> HttpResponse:
    copies = copying.copy_items([get_item_or_404(request, pk, item_pk, require_edit=True)])
    log_admin_change(request, copies, "Copied.", ADDITION)
    return redirect("armoury:edit_item", pk, copies[0].pk)


@require_POST
def delete_item(request: HttpRequest, pk: int, item_pk: int) -> HttpResponse:
    item = get_item_or_404(request, pk, item_pk, require_edit=True)
    _delete_and_log(request, item)
    return redirect(reverse("armoury:browse", args=[pk], query={"kind": item.kind}))


@contextmanager
def _lock_on_post(request: HttpRequest, model: type[Armoury | Item], pk: int) -> Iterator[None]:
    if request.method != "POST":
        yield
        return
    with transaction.atomic():
        lock_row(model, pk)
        yield


def _build_unsaved_item(request: HttpRequest, pk: int, kind: str) -> Item:
    if kind not in KINDS:
        raise Http404
    return Item(armoury=get_armoury_or_404(request, pk, require_edit=True), kind=kind)


def _delete_and_log(request: HttpRequest, instance: Armoury | Item) -> None:
    log_admin_change(request, [instance], "", DELETION)
    instance.delete()
    messages.success(request, f"Deleted {instance}. Characters keep what they were issued.")


@require_POST
@login_required
def copy_armoury(request: HttpRequest, pk: int) -> HttpResponse:
    source = get_armoury_or_404(request, pk)
    try:
        with (
            track_progress(request) as on_progress,
            acquire_long_request_slot(),
            stage_copy(source, request.user.pk, on_progress) as copy,
        ):
            publish_copy(copy)
    except ServerBusyError as error:
        messages.error(request, str(error))
        return redirect("armoury:browse", pk)
    messages.success(request, "This copy is yours to edit.")
    return redirect("armoury:browse", copy.pk)
