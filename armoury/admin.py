"""Django admin for site armouries and their items. Private armouries are excluded."""

from collections.abc import Iterable, Iterator
from itertools import batched
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME, ActionForm
from django.contrib.admin.models import ADDITION, DELETION
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html

from armoury import copying
from armoury.forms import ArmouryForm, build_item_form_class
from armoury.merge_admin import MergeAdmin
from armoury.models import BATCH_SIZE, KINDS, Armoury, Item, ItemQuerySet
from armoury.permissions import log_admin_change
from armoury.staging import ConcurrentChangeError

SITE_ARMOURIES = Armoury.objects.filter(owner=None)


@admin.register(Armoury)
class ArmouryAdmin(MergeAdmin):
    form = ArmouryForm
    fields = ["name", "system"]
    list_display = ["name", "system", "starter", "format_items_link"]
    list_filter = ["system"]
    search_fields = ["name"]
    actions = ["copy_armouries"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Armoury]:
        return SITE_ARMOURIES.annotate(item_count=Item.objects.count_per_armoury()).order_by("name")

    def get_deleted_objects(self, armouries: Any, request: HttpRequest) -> Any:
        """Return item counts only. The default loads every item inside the deletion's transaction."""
        counts = {"armouries": len(armouries), "items": sum(armoury.item_count for armoury in armouries)}
        can_delete_items = not counts["items"] or request.user.has_perm("armoury.delete_item")
        return [str(armoury) for armoury in armouries], counts, set() if can_delete_items else {"item"}, []

    def delete_queryset(self, request: HttpRequest, armouries: QuerySet[Armoury]) -> None:
        for armoury in armouries:
            armoury.delete()  # in batches

    @admin.display(description="Contents", ordering="item_count")
    def format_items_link(self, armoury: Any) -> str:
        url = reverse("admin:armoury_item_changelist", query={"armoury": armoury.pk})
        return format_html('<a href="{}">{} items</a>', url, armoury.item_count)

    @admin.action(description="Copy selected armouries", permissions=["add"])
    def copy_armouries(self, request: HttpRequest, armouries: QuerySet[Armoury]) -> None:
        copies = [copying.copy_armoury(armoury, None) for armoury in armouries]
        log_admin_change(request, copies, "Copied.", ADDITION)
        messages.success(request, f"Made {', '.join(map(str, copies))}.")


class SiteArmouryFilter(admin.SimpleListFilter):
    title = parameter_name = "armoury"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(str(armoury.pk), armoury.name) for armoury in SITE_ARMOURIES.all()]

    def queryset(self, request: HttpRequest, items: QuerySet[Item]) -> QuerySet[Item]:
        selected = self.value() or ""
        return items.filter(armoury=int(selected)) if selected.isdecimal() else items


class ItemActionForm(ActionForm):
    target = forms.ModelChoiceField(
        SITE_ARMOURIES, required=False, label="Copies go to:", empty_label="The same armoury"
    )


class NewItemForm(forms.Form):
    """Selects the armoury and kind, which determine the fields of the item form."""

    armoury = forms.ModelChoiceField(SITE_ARMOURIES)
    kind = forms.ChoiceField(choices=KINDS.items())


def _iter_batches(items: Iterable[Item]) -> Iterator[QuerySet[Item]]:
    """Yield a queryset for each `BATCH_SIZE` of `items`, to be written in its own transaction."""
    # A staged row takes `replaced_id` as its id when it is merged, which may happen between two batches.
    item_ids = [item.replaced_id or item.pk for item in items]
    for batch in batched(item_ids, BATCH_SIZE, strict=False):
        yield Item.objects.filter(Q(pk__in=batch) | Q(replaced_id__in=batch))


@admin.register(Item)
class ItemAdmin(MergeAdmin):
    list_display = ["name", "kind", "summary", "armoury", "is_in_use"]
    list_filter = [SiteArmouryFilter, "armoury__system", "kind", "retired"]
    search_fields = ["search"]
    search_help_text = "Any words of the name, the statline or the notes."
    actions = ["retire_items", "restore_items", "copy_items"]
    action_form = ItemActionForm

    class Media:
        css = {"all": ["css/armoury-admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Item]:
        return Item.objects.filter(armoury__owner=None).select_related("armoury")

    def get_search_results(
        self, request: HttpRequest, items: Any, search_text: str
    ) -> tuple[ItemQuerySet, bool]:
        return items.matching(search_text), False

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Confirm a deletion with all ids in one field. One each exceeds `DATA_UPLOAD_MAX_NUMBER_FIELDS`."""
        data = request.POST.copy()
        fields = data.getlist(ACTION_CHECKBOX_NAME)
        data.setlist(ACTION_CHECKBOX_NAME, [item_id for field in fields for item_id in field.split(",")])
        request.POST = data  # type: ignore[assignment]
        response = super().response_action(request, *args, **kwargs)
        if isinstance(response, TemplateResponse) and (context := response.context_data):
            # The confirmation template renders a hidden input for each `pk` in "queryset".
            context["queryset"] = [{"pk": ",".join(str(item.pk) for item in context["queryset"])}]
        return response

    def log_deletions(self, request: HttpRequest, items: Iterable[Item]) -> Any:
        """Write the log entries in batches. The default inserts them all in one transaction."""
        log_admin_change(request, list(items), "", DELETION)

    def delete_queryset(self, request: HttpRequest, items: QuerySet[Item]) -> None:
        for batch in _iter_batches(items):
            batch.delete()

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        new_item_form = NewItemForm(
            request.GET if "kind" in request.GET else None, initial=request.GET.dict()
        )
        if new_item_form.is_valid() or not self.has_add_permission(request):
            return super().add_view(request, *args, **kwargs)
        context = {**self.admin_site.each_context(request), "title": "Add item", "form": new_item_form}
        return TemplateResponse(request, "admin/armoury/item/choose.html", context)

    def get_form(self, request: HttpRequest, obj: Item | None = None, *args: Any, **kwargs: Any) -> Any:
        item = obj or self._build_unsaved_item(request)

        class Form(build_item_form_class(item.layout)):  # type: ignore[misc]
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(*args, **{**kwargs, "instance": item})

        return Form

    def get_fields(self, request: HttpRequest, obj: Item | None = None) -> list[Any]:
        if obj and not self.has_change_permission(request, obj):
            return ["name", "summary", "retired"]
        return [
            *(column.field for column in (obj or self._build_unsaved_item(request)).layout.columns),
            "retired",
        ]

    def _build_unsaved_item(self, request: HttpRequest) -> Item:
        new_item_form = NewItemForm(request.GET)
        new_item_form.full_clean()
        return Item(**new_item_form.cleaned_data)

    @admin.display(boolean=True, description="In use", ordering="retired")
    def is_in_use(self, item: Item) -> bool:
        return not item.retired

    @admin.action(description="Retire selected items", permissions=["change"])
    def retire_items(self, request: HttpRequest, items: QuerySet[Item]) -> None:
        self._set_retired(request, items, retired=True)

    @admin.action(description="Bring selected items back into use", permissions=["change"])
    def restore_items(self, request: HttpRequest, items: QuerySet[Item]) -> None:
        self._set_retired(request, items, retired=False)

    def _set_retired(self, request: HttpRequest, items: QuerySet[Item], *, retired: bool) -> None:
        label = "Retired" if retired else "Back in use"
        updated_count = 0
        for batch in _iter_batches(items.exclude(retired=retired)):
            log_admin_change(request, list(batch.select_related("armoury")), f"{label}.")
            updated_count += batch.update(retired=retired)
        messages.success(request, f"{label}: {updated_count}.")

    @admin.action(description="Copy selected items", permissions=["add"])
    def copy_items(self, request: HttpRequest, items: QuerySet[Item]) -> None:
        target = SITE_ARMOURIES.filter(pk=request.POST.get("target") or 0).first()
        if target and items.exclude(armoury__system=target.system).exists():
            messages.error(request, f"“{target}” holds only {target.get_system_display()} items.")
            return
        try:
            copies = copying.copy_items(items, target)
        except ConcurrentChangeError as error:
            messages.error(request, str(error))
            return
        log_admin_change(request, copies, "Copied.", ADDITION)
        messages.success(request, f"Copied: {len(copies)}.")
