"""Computes the update that one client lacks. Sockets and polling send the same updates."""

import msgspec

from combat.campaigns.permissions import Viewer
from combat.web.fragments import FragmentCollection
from combat.web.live.log_tail import EntryStatus, LogListing, LogTail
from combat.web.live.rendering import EncounterRenderer


class PageUpdate(msgspec.Struct, omit_defaults=True):
    digest: str
    layout: str
    panel_hash: str
    fragments: dict[str, str] = {}  # HTML by element id; ordered, because fragments can be nested
    entries: dict[str, str] = {}  # new or changed, oldest first
    revised: dict[str, str] = {}  # applied only if the client has loaded the entry
    full_log: str = ""  # for a client that has none of `entries`

    def merge(self, newer: PageUpdate) -> PageUpdate:
        """Return one update that is equivalent to applying `self` and then `newer`."""
        return msgspec.structs.replace(
            newer,
            fragments={name: html for name, html in self.fragments.items() if name not in newer.fragments}
            | newer.fragments,
            entries=self.entries
            | {public_id: html for public_id, html in newer.revised.items() if public_id in self.entries}
            | newer.entries,
            revised={
                public_id: html for public_id, html in self.revised.items() if public_id not in newer.entries
            }
            | newer.revised,
            full_log=newer.full_log,
        )


class ClientDiffState:
    def __init__(self, digest: str) -> None:
        """`digest` is the `RenderedPage.digest` that the client reports."""
        self.digest = digest
        self.fragment_hashes: dict[str, tuple[int, ...]] = {}
        self.entry_statuses: set[EntryStatus] = set()

    def build_update(self, renderer: EncounterRenderer, viewer: Viewer) -> PageUpdate | None:
        """Return None if nothing visible to `viewer` has changed, so that secret actions send nothing."""
        page = renderer.render_page(viewer)
        digest, fragments = page.digest, page.fragments | page.map_fragments
        hashes = {name: _compute_hashes(html) for name, html in fragments.items()}
        update = None
        if digest != self.digest:
            changed = {
                element_id: html.strip()
                for name, fragment in fragments.items()
                for element_id, html in _diff_fragment(
                    name, fragment, self.fragment_hashes.get(name, ()), hashes[name]
                ).items()
            }
            update = PageUpdate(digest, page.layout, page.panel_hash, changed)
            if renderer.log_tail:
                self._add_log_entries(update, renderer.log_tail, page.listing, viewer)
        self.digest = digest
        self.fragment_hashes = hashes
        self.entry_statuses = {*page.listing.recent, *page.listing.revised}
        return update

    def _add_log_entries(
        self, update: PageUpdate, log_tail: LogTail, listing: LogListing, viewer: Viewer
    ) -> None:
        def render_unsent(entry_statuses: list[EntryStatus]) -> dict[str, str]:
            unsent = [status for status in entry_statuses if status not in self.entry_statuses]
            articles = log_tail.render_articles(unsent, is_gm=viewer.is_gm)
            return {status.public_id: html.strip() for status, html in zip(unsent, articles, strict=True)}

        update.entries, update.revised = render_unsent(listing.recent[::-1]), render_unsent(listing.revised)
        if update.entries and len(update.entries) == len(listing.recent):
            update.full_log = log_tail.render_log(listing, viewer).strip()


def _compute_hashes(fragment: str) -> tuple[int, ...]:
    """Return the hash of `fragment`; for a collection, of its structure and then of each child."""
    if isinstance(fragment, FragmentCollection):
        return fragment.structure_hash, *map(hash, fragment.children.values())
    return (hash(fragment),)


def _diff_fragment(
    name: str, fragment: str, old_hashes: tuple[int, ...], new_hashes: tuple[int, ...]
) -> dict[str, str]:
    if old_hashes == new_hashes:
        return {}
    if not (isinstance(fragment, FragmentCollection) and old_hashes[:1] == new_hashes[:1]):
        return {name: fragment}
    children = zip(fragment.children.items(), old_hashes[1:], new_hashes[1:], strict=True)
    return dict(child for child, old, new in children if old != new)
