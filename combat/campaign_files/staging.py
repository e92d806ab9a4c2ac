"""Staged import: rows are inserted in short transactions, and a final update publishes the campaign.

While it is staged, `import_heartbeat_at` excludes it from `Campaign.objects`, and `deleted_at` makes the
access checks reject any path to it through one of its rows.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.db import connection, connections, transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from armoury.models import Armoury
from combat.campaigns.models import Campaign
from combat.encounters.deletion import EXPIRED_AT, delete_in_batches
from combat.exceptions import UserError

HEARTBEAT_INTERVAL = timedelta(seconds=5)
HEARTBEAT_TIMEOUT = timedelta(minutes=1)
MAX_BATCH_ROWS = 200
MAX_BATCH_SECONDS = 0.05  # to produce a batch; inserting it takes less, whatever the size of its rows


@contextmanager
def stage_campaign(campaign: Campaign) -> Iterator[None]:
    """Save the new `campaign` hidden. On exit it is deleted, unless `publish_campaign` has been committed."""
    campaign.import_heartbeat_at = campaign.deleted_at = timezone.now()
    campaign.save_base(raw=True, force_insert=True)  # Raw, so that `created_at` is kept.
    try:
        yield
    finally:
        _purge_staged(Campaign.all_objects.filter(pk=campaign.pk, import_heartbeat_at__isnull=False))


def send_heartbeat(campaign: Campaign) -> None:
    now = timezone.now()
    if campaign.import_heartbeat_at and now - campaign.import_heartbeat_at >= HEARTBEAT_INTERVAL:
        _update_staged(campaign, now)


def publish_campaign(campaign: Campaign) -> None:
    _update_staged(campaign, None)


def purge_abandoned_imports() -> None:
    _purge_staged(Campaign.all_objects.filter(import_heartbeat_at__lt=timezone.now() - HEARTBEAT_TIMEOUT))


def insert_rows[ModelT: Model](model: type[ModelT], rows: Iterable[ModelT]) -> None:
    """Insert `rows`, which is consumed between statements. Primary keys are not set.

    `bulk_create` would overwrite `created_at`, and would encode the JSON while it holds the write lock.
    """
    database = connections["default"]
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    batch: list[list[Any]] = []
    deadline = time.monotonic() + MAX_BATCH_SECONDS
    for row in rows:
        batch.append([field.get_db_prep_save(getattr(row, field.attname), database) for field in fields])
        if len(batch) >= MAX_BATCH_ROWS or time.monotonic() >= deadline:
            _insert_batch(model, batch)
            batch, deadline = [], time.monotonic() + MAX_BATCH_SECONDS
    if batch:
        _insert_batch(model, batch)


def _insert_batch(model: type[Model], batch: list[list[Any]]) -> None:
    quote = connection.ops.quote_name
    columns = [quote(str(field.column)) for field in model._meta.concrete_fields if not field.primary_key]
    placeholders = ", ".join([f"({', '.join(['%s'] * len(columns))})"] * len(batch))
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) VALUES {placeholders}",
            [value for values in batch for value in values],
        )


def _update_staged(campaign: Campaign, heartbeat_at: datetime | None) -> None:
    row = Campaign.all_objects.filter(pk=campaign.pk, import_heartbeat_at=campaign.import_heartbeat_at)
    if not row.update(import_heartbeat_at=heartbeat_at, deleted_at=heartbeat_at):
        raise UserError(f"The import stalled for over {HEARTBEAT_TIMEOUT.seconds} seconds and was cancelled.")
    campaign.import_heartbeat_at = campaign.deleted_at = heartbeat_at


def _purge_staged(campaigns: QuerySet[Campaign]) -> None:
    for campaign_id in list(campaigns.values_list("pk", flat=True)):
        # Overwriting the heartbeat stops a suspended import from publishing what remains.
        if campaigns.filter(pk=campaign_id).update(import_heartbeat_at=EXPIRED_AT):
            staged = Armoury.all_objects.filter(campaign_links__campaign=campaign_id, hidden_at__isnull=False)
            for armoury in list(staged):
                armoury.delete()
            delete_in_batches(Campaign.all_objects.filter(pk=campaign_id))
