"""Per-campaign write lock, and the `campaign_changed` signal that is sent after commit."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from combat.campaigns.models import Campaign
from combat.campaigns.prepared_queries import prepare_query

campaign_changed = Signal()  # arguments: campaign_id, commit_result (None unless from `EncounterWriter`)


@contextmanager
def lock_campaign(campaign_id: int) -> Iterator[None]:
    """Open a transaction that holds the campaign's write lock. Read the rows to modify inside it."""
    with transaction.atomic():
        if connection.features.has_select_for_update:
            _lock_campaign_row(campaign_id)
        yield


def publish_change(campaign_id: int, commit_result: object = None) -> None:
    def send_signal() -> None:
        campaign_changed.send(Campaign, campaign_id=campaign_id, commit_result=commit_result)

    transaction.on_commit(send_signal, robust=True)


@prepare_query
def _lock_campaign_row(campaign_id: int) -> QuerySet[Campaign, tuple[int]]:
    return Campaign.objects.select_for_update(no_key=True).filter(pk=campaign_id).values_list("id")
