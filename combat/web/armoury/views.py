"""The armoury browser, for GMs and players."""

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.vary import vary_on_headers

from armoury.models import KIND_PLURALS, Item
from armoury.permissions import can_edit_armoury
from combat.web.access import list_seated_campaign_ids
from combat.web.armoury.access import (
    get_armoury_or_404,
    get_campaigns_without_armoury,
    get_item_or_404,
    get_readable_armouries,
)
from combat.web.armoury.issue_form import IssueForm
from combat.web.armoury.search import MAX_SELECTED_ITEMS, ItemSearch
from combat.web.fragments import HtmxRequest, render_form_page

PAGE_SIZE = 30
MAX_COMPARED_ITEMS = 6


def list_armouries(request: HttpRequest) -> HttpResponse:
    armouries = get_readable_armouries(request).annotate(item_count=Item.objects.in_use().count_per_armoury())
    if not armouries and not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    by_name = sorted(armouries, key=lambda armoury: armoury.name.casefold())
    own_armouries = [
        armoury for armoury in by_name if armoury.owner_id and armoury.owner_id == request.user.pk
    ]
    shared_armouries = [armoury for armoury in by_name if armoury not in own_armouries]
    context = {
        "own_armouries": own_armouries,
        "shared_armouries": shared_armouries,
        "seated_campaign_id": max(list_seated_campaign_ids(request), default=None),
    }
    return render(request, "armoury/index.html", context)


@vary_on_headers("HX-Request")
def browse_armoury(request: HtmxRequest, pk: int) -> HttpResponse:
    armoury = get_armoury_or_404(request, pk)
    search = ItemSearch(armoury, request.GET)
    page = Paginator(search.get_items(), PAGE_SIZE).get_page(request.GET.get("page"))
    selected_items = search.list_selected_items()
    context = {
        "armoury": armoury,
        "search": search,
        "page": page,
        "columns": search.list_used_columns(),
        "selected_items": selected_items,
        "off_page_items": [item for item in selected_items if item not in page],
        "can_edit": can_edit_armoury(request, armoury),
    }
    if request.htmx:
        return render(request, "armoury/results.html", context)
    counts = dict(armoury.items.in_use().values_list("kind").annotate(Count("pk")))
    tabs = [(kind, label, counts.get(kind, 0)) for kind, label in KIND_PLURALS.items()]
    context |= {
        "tabs": tabs,
        "is_empty": not counts,
        "campaigns_without_armoury": get_campaigns_without_armoury(request, armoury),
    }
    return render(request, "armoury/browse.html", context)


def show_item(request: HttpRequest, pk: int, item_pk: int) -> HttpResponse:
    item = get_item_or_404(request, pk, item_pk)
    form = IssueForm(request, item)
    if character := form.issue_item():
        messages.success(request, f"Issued to {character}: {item}.")
        return redirect("armoury:item", pk, item_pk)
    context = {"armoury": item.armoury, "item": item, "form": form}
    return render_form_page(
        request, "armoury/item.html", {**context, "can_edit": can_edit_armoury(request, item.armoury)}
    )


def compare_items(request: HttpRequest, pk: int) -> HttpResponse:
    search = ItemSearch(get_armoury_or_404(request, pk), request.GET)
    items = search.list_selected_items()
    if not 2 <= len(items) <= MAX_COMPARED_ITEMS:
        messages.warning(request, f"Tick 2 to {MAX_COMPARED_ITEMS} items to compare them.")
        return redirect(reverse("armoury:browse", args=[pk], query=request.GET))
    by_column = zip(*([cell for _, cell in item.statistics] for item in items), strict=True)
    rows = [
        (column, cells, len(set(cells)) > 1)
        for column, cells in zip(search.columns, by_column, strict=True)
        if any(cells)
    ]
    return render(request, "armoury/compare.html", {"armoury": search.armoury, "items": items, "rows": rows})


def print_cards(request: HttpRequest, pk: int) -> HttpResponse:
    """Render cards for the selected items, or for all search results if none is selected."""
    search = ItemSearch(get_armoury_or_404(request, pk), request.GET)
    page = Paginator(search.list_selected_items() or search.get_items(), MAX_SELECTED_ITEMS).get_page(
        request.GET.get("page")
    )
    return render(request, "armoury/cards.html", {"armoury": search.armoury, "page": page})
