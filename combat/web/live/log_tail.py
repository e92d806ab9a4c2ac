"""The latest entries of an encounter's log. An entry's events are loaded only if a client lacks it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.safestring import SafeString

from combat.campaigns.permissions import Viewer
from combat.campaigns.prepared_queries import prepare_query
from combat.encounters import log
from combat.encounters.models import Encounter, LogEntry
from combat.rules.state import Combatant
from combat.web.fragments import render_fragment
from combat.web.presenters.log import build_entry_view

LOG_PAGE_SIZE = 15
TAIL_ROW_COUNT = 40  # rows of every kind; contains a page unless many are undos or secret


class EntryStatus(NamedTuple):
    public_id: str
    undone: bool


@dataclass(frozen=True, slots=True)
class LogListing:
    recent: list[EntryStatus]  # newest first
    revised: list[EntryStatus]  # older entries that were recently undone or redone


class LogTail:
    def __init__(
        self, encounter: Encounter, combatants: Mapping[str, Combatant], latest_entry: LogEntry | None = None
    ) -> None:
        self.combatants = combatants
        self.encounter = encounter
        self.rules_url = reverse("reference:rules", args=[encounter.campaign_id])
        self._entries = {latest_entry.public_id: latest_entry} if latest_entry else {}
        self._articles: dict[tuple[str, bool], SafeString] = {}

    def build_listing(self, *, is_gm: bool) -> LogListing:
        statuses_by_number = {
            number: EntryStatus(public_id, undone)
            for number, kind, public_id, undone, public, _ in self._rows
            if kind in LogEntry.LOGGED_KINDS and (is_gm or public)
        }
        recent = list(statuses_by_number.values())[:LOG_PAGE_SIZE]
        if len(recent) < LOG_PAGE_SIZE and self.encounter.version > TAIL_ROW_COUNT:
            rows = _fetch_latest_statuses(self.encounter.pk, is_gm, self.encounter.version)
            recent = list(map(EntryStatus._make, rows))
        target_numbers = {
            target_number
            for *_, target_number in self._rows
            if target_number and statuses_by_number.get(target_number) not in recent
        }
        revised = map(EntryStatus._make, _fetch_statuses(self.encounter.pk, is_gm, list(target_numbers)))
        return LogListing(recent, [status for status in revised if status not in recent])

    def find_latest_result(self, listing: LogListing) -> LogEntry | None:
        active_ids = [status.public_id for status in listing.recent if not status.undone]
        for public_ids in (active_ids[:1], active_ids[1:]):  # load the others only if the first has no result
            if result := next(filter(log.has_result, self._load_entries(public_ids)), None):
                return result
        return None

    def render_articles(self, statuses: list[EntryStatus], *, is_gm: bool) -> list[SafeString]:
        for entry in self._load_entries(
            [status.public_id for status in statuses if (status.public_id, is_gm) not in self._articles]
        ):
            entry_view = build_entry_view(entry, is_gm=is_gm, combatants=self.combatants)
            self._articles[entry.public_id, is_gm] = render_fragment(
                "play/entry", entry_view=entry_view, rules_url=self.rules_url
            )
        return [self._articles[status.public_id, is_gm] for status in statuses]

    def render_log(self, listing: LogListing, viewer: Viewer) -> SafeString:
        articles = self.render_articles(listing.recent, is_gm=viewer.is_gm)
        public_ids = [status.public_id for status in listing.recent]
        return render_fragment(
            "play/log", articles=articles, older_url=get_older_entries_url(self.encounter, viewer, public_ids)
        )

    @cached_property
    def _rows(self) -> list[tuple[int, str, str, bool, bool, int | None]]:
        version = self.encounter.version
        return _fetch_rows(self.encounter.pk, version - TAIL_ROW_COUNT + 1, version)

    def _load_entries(self, public_ids: list[str]) -> list[LogEntry]:
        if missing_ids := set(public_ids) - self._entries.keys():
            entries = _fetch_entries(self.encounter.pk, list(missing_ids))
            self._entries |= {entry.public_id: entry for entry in entries}
        return [self._entries[public_id] for public_id in public_ids]


def get_older_entries_url(encounter: Encounter, viewer: Viewer, public_ids: list[str]) -> str:
    """Return the URL of the entries before `public_ids`, or "" if that page is not full."""
    is_full = len(public_ids) == LOG_PAGE_SIZE
    return reverse("play:older_entries", args=[viewer.role, encounter.pk, public_ids[-1]]) if is_full else ""


@prepare_query
def _fetch_rows(encounter_id: int, first_number: int, last_number: int) -> QuerySet[LogEntry, Any]:
    entries = LogEntry.objects.filter(encounter=encounter_id, number__range=(first_number, last_number))
    return entries.order_by("-number").values_list(
        "number", "kind", "public_id", "undone", "public", "target_number"
    )


@prepare_query
def _fetch_latest_statuses(
    encounter_id: int, is_gm: bool, last_number: int
) -> QuerySet[LogEntry, tuple[str, bool]]:
    entries = log.get_visible_entries(encounter_id, is_gm=is_gm).filter(number__lte=last_number)
    return entries.values_list("public_id", "undone")[:LOG_PAGE_SIZE]


@prepare_query
def _fetch_statuses(
    encounter_id: int, is_gm: bool, numbers: list[int]
) -> QuerySet[LogEntry, tuple[str, bool]]:
    entries = log.get_visible_entries(encounter_id, is_gm=is_gm).filter(number__in=numbers)
    return entries.values_list("public_id", "undone")


@prepare_query
def _fetch_entries(encounter_id: int, public_ids: list[str]) -> QuerySet[LogEntry]:
    """`public_id` has no index, so the limit ends the scan at the oldest match."""
    entries = log.get_visible_entries(encounter_id, is_gm=True).filter(public_id__in=public_ids)
    return entries[: len(public_ids)]
