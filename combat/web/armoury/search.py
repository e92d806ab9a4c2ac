"""Item search, filters and ordering from the query string. Invalid parameters are ignored."""

from typing import NamedTuple

from django.db.models import F
from django.http import QueryDict

from armoury import statlines
from armoury.models import KINDS, Armoury, Item, ItemQuerySet, format_facet_token
from armoury.statlines import Column
from armoury.statlines.values import normalize_whitespace

MAX_SELECTED_ITEMS = 100


class Filter(NamedTuple):
    column: Column
    options: list[str]
    selected: str


class ItemSearch:
    def __init__(self, armoury: Armoury, query: QueryDict) -> None:
        self.armoury, self.query = armoury, query
        self.kind = next((kind for kind in KINDS if kind == query.get("kind")), next(iter(KINDS)))
        self.columns = statlines.get_layout(armoury.system, self.kind).statistics
        self.text = normalize_whitespace(query.get("q", ""))[:200]
        self.retired = "retired" in query
        self.sort = query.get("sort", "")

    def _get_unfiltered_items(self) -> ItemQuerySet:
        return self.armoury.items.filter(kind=self.kind, retired=self.retired)

    def _list_selected_filters(self) -> list[tuple[Column, str]]:
        # The "by-" prefix stops a control named "attributes" from shadowing `form.attributes`.
        filtered = (column for column in self.columns if column.facets)
        return [
            (column, normalize_whitespace(self.query.get(f"by-{column.field}", ""))) for column in filtered
        ]

    def list_used_columns(self) -> list[Column]:
        """Return `columns` without the optional ones that are empty for every item, whatever the filters."""
        items = self._get_unfiltered_items()
        return [
            column
            for column in self.columns
            if column.required
            or items.filter(ranks__has_key=column.field).exclude(**{f"ranks__{column.field}": ""}).exists()
        ]

    def list_filters(self) -> list[Filter]:
        combinations = self._get_unfiltered_items().order_by().values_list("facets", flat=True).distinct()
        tokens = sorted(
            {tuple(token.split("\t")) for facets in combinations for token in facets.splitlines()}
        )
        return [
            Filter(column, [value for field, value in tokens if field == column.field], selected)
            for column, selected in self._list_selected_filters()
        ]

    def get_items(self) -> ItemQuerySet:
        items = self._get_unfiltered_items().matching(self.text)
        for column, selected in self._list_selected_filters():
            if selected:
                items = items.filter(facets__contains=format_facet_token(column.field, selected))
        field = self.sort.removeprefix("-")
        if field not in {column.field for column in self.columns}:
            return items
        rank = F(f"ranks__{field}")
        return items.order_by(
            rank.asc(nulls_last=True) if field == self.sort else rank.desc(nulls_last=True), "key"
        )

    def list_selected_items(self) -> list[Item]:
        pks = [
            pk for pk in self.query.getlist("item")[:MAX_SELECTED_ITEMS] if pk.isdecimal() and len(pk) < 19
        ]
        return list(self.armoury.items.filter(kind=self.kind, pk__in=pks))
