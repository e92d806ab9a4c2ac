"""Permanent deletion of rows and their dependents, in transactions too short to delay other writers."""

import time
from datetime import UTC, datetime
from typing import Any

from django.db import models, transaction

from combat.campaigns.locks import lock_campaign
from combat.campaigns.models import Campaign
from combat.encounters.models import Encounter

EXPIRED_AT = datetime(1970, 1, 1, tzinfo=UTC)
ROWS_PER_STATEMENT = 10  # a log entry can hold two copies of a large map
TRANSACTION_SECONDS = 0.02
PAUSE_SECONDS = 0.03  # A writer in another process polls for SQLite's lock, so it must often be free.


def purge_campaign(campaign_id: int) -> None:
    """Delete the campaign, its rows and its image files. Call it outside any transaction.

    It is first marked as expired, so after an interruption it stays hidden and `empty_trash` finishes.
    """
    _purge_rows(Campaign.objects.filter(pk=campaign_id), campaign_id)


def purge_encounter(encounter_id: int, campaign_id: int) -> None:
    """As `purge_campaign`, for one encounter."""
    _purge_rows(Encounter.objects.filter(pk=encounter_id), campaign_id)


def delete_in_batches(queryset: models.QuerySet[Any]) -> None:
    """Delete the rows of `queryset`, dependents first, committing every `TRANSACTION_SECONDS`."""
    for relation in queryset.model._meta.related_objects:
        if relation.on_delete is models.CASCADE:
            dependents = relation.related_model._base_manager
            delete_in_batches(dependents.filter(**{f"{relation.field.name}__in": queryset.values("pk")}))
    primary_keys = list(queryset.order_by().values_list("pk", flat=True))
    rows = queryset.model._base_manager
    while primary_keys:
        with transaction.atomic():
            deadline = time.monotonic() + TRANSACTION_SECONDS
            while primary_keys:
                batch = rows.filter(pk__in=primary_keys[-ROWS_PER_STATEMENT:])
                batch.defer(*_list_json_fields(queryset.model)).delete()
                del primary_keys[-ROWS_PER_STATEMENT:]
                if time.monotonic() >= deadline:
                    break
        if primary_keys:
            time.sleep(PAUSE_SECONDS)


def _purge_rows(queryset: models.QuerySet[Any], campaign_id: int) -> None:
    with lock_campaign(campaign_id):
        queryset.update(deleted_at=EXPIRED_AT)
    delete_in_batches(queryset)


def _list_json_fields(model: type[models.Model]) -> list[str]:
    return [field.name for field in model._meta.fields if isinstance(field, models.JSONField)]
