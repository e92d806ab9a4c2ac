"""Atomic bulk writes that use several short transactions.

A new armoury is written with `hidden_at` set, and published by clearing it. Changes to an existing one are
written as the rows of a `Changeset`, and published by committing it; they are then merged into the rows
that they replace, which changes nothing visible. The default managers exclude whatever is unpublished.
Call these functions outside any transaction, except `publish_armoury`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import batched

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from armoury.models import (
    BATCH_SIZE,
    STAGING_TIMEOUT,
    Armoury,
    Changeset,
    Item,
    delete_in_batches,
    merge_staged_items,
)

type BatchCallback = Callable[[int], None]  # receives the number of items in the batch just written
type ProgressCallback = Callable[[int, int], None]  # receives `done_count` and `total_count`


class ConcurrentChangeError(Exception):
    def __init__(self, armoury: Armoury) -> None:
        super().__init__(f"Armoury “{armoury}” was changed by another request meanwhile. Nothing was saved.")


def track_progress(total_count: int, on_progress: ProgressCallback | None) -> BatchCallback:
    done_count = 0

    def add_batch(item_count: int) -> None:
        nonlocal done_count
        done_count += item_count
        if on_progress:
            on_progress(done_count, total_count)

    return add_batch


@contextmanager
def stage_armoury(armoury: Armoury) -> Iterator[Armoury]:
    """Save the new `armoury` hidden. On exit it is deleted, unless `publish_armoury` has been committed."""
    armoury.hidden_at = timezone.now()
    armoury.save()
    try:
        yield armoury
    finally:
        if Armoury.all_objects.filter(pk=armoury.pk, hidden_at__isnull=False).exists():
            armoury.delete()


def insert_items(items: Iterable[Item], on_batch: BatchCallback | None = None) -> None:
    """Insert the items of a staged armoury. `items` is consumed between transactions, so it may be lazy."""
    for batch in batched(items, BATCH_SIZE, strict=False):
        Item.all_objects.bulk_create(batch)
        if on_batch:
            on_batch(len(batch))


def publish_armoury(armoury: Armoury) -> None:
    """Make a staged armoury visible, with one statement that may be part of the caller's transaction."""
    if not _filter_hidden(armoury).update(hidden_at=None):
        raise ConcurrentChangeError(armoury)
    armoury.hidden_at = None


def _filter_hidden(armoury: Armoury) -> QuerySet[Armoury]:
    # Deletion overwrites `hidden_at`, so an armoury whose purge has started does not match.
    return Armoury.all_objects.filter(pk=armoury.pk, hidden_at=armoury.hidden_at)


def write_items(armoury: Armoury, items: Iterable[Item], on_batch: BatchCallback | None = None) -> None:
    """Add `items` to a published armoury. One with `replaced_id` replaces the item with that id.

    Raise `ConcurrentChangeError` unless `armoury.revision` is still the stored revision.
    `on_batch` is called twice for each item: when it is inserted and when it is merged.
    """
    changeset = armoury.changesets.create()
    try:
        for batch in batched(items, BATCH_SIZE, strict=False):
            for item in batch:
                item.changeset_id = changeset.pk
            with transaction.atomic():
                _validate_revision(armoury)
                Item.all_objects.bulk_create(batch)
            if on_batch:
                on_batch(len(batch))
        with transaction.atomic():
            _validate_revision(armoury)
            Changeset.objects.filter(pk=changeset.pk).update(is_committed=True)
            Armoury.objects.filter(pk=armoury.pk).increment_revision()
    except BaseException:
        _discard_changeset(changeset)
        raise
    _merge_changeset(changeset, on_batch)


def prepare_write(armoury: Armoury) -> None:
    """Load `armoury.revision` and finish any merge. Call before reading the items that a write depends on."""
    armoury.refresh_from_db(fields=["revision"])
    for changeset in armoury.changesets.filter(is_committed=True):
        _merge_changeset(changeset)


def _validate_revision(armoury: Armoury) -> None:
    if not Armoury.objects.select_for_update().filter(pk=armoury.pk, revision=armoury.revision).exists():
        raise ConcurrentChangeError(armoury)


def _merge_changeset(changeset: Changeset, on_batch: BatchCallback | None = None) -> None:
    item_ids = Item.all_objects.filter(changeset_id=changeset.pk).order_by().values_list("pk", flat=True)
    for batch in batched(list(item_ids), BATCH_SIZE, strict=False):
        merge_staged_items(batch)
        if on_batch:
            on_batch(len(batch))
    changeset.delete()


def _discard_changeset(changeset: Changeset) -> None:
    if Changeset.objects.filter(pk=changeset.pk, is_committed=False).exists():
        delete_in_batches(Item.all_objects.filter(changeset_id=changeset.pk).order_by())
        changeset.delete()


def purge_staged_rows() -> None:
    """Finish the merges, and delete the unpublished rows, that killed processes left."""
    cutoff = timezone.now() - STAGING_TIMEOUT
    for armoury in Armoury.all_objects.filter(hidden_at__lt=cutoff):
        armoury.delete()
    for changeset in Changeset.objects.filter(is_committed=False, created_at__lt=cutoff):
        # If its process was only suspended, it must not commit what remains.
        Armoury.all_objects.filter(pk=changeset.armoury_id).increment_revision()
        _discard_changeset(changeset)
    for changeset in Changeset.objects.filter(is_committed=True):
        _merge_changeset(changeset)
