from itertools import count

import pytest
from django.db import connection

from combat.campaigns.models import Campaign
from combat.characters.models import Character
from combat.encounters import deletion
from combat.encounters.models import Encounter, LogEntry
from combat.maps.models import BattleMap
from combat.services import trash
from combat.services.demos import create_demo


def count_rows():
    return [model.objects.count() for model in (Campaign, Character, Encounter, LogEntry, BattleMap)]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("statement_count", [0, 2, 5])
def test_an_interrupted_purge_is_hidden_and_is_finished_later(gm, monkeypatch, statement_count):
    monkeypatch.setattr(deletion, "TRANSACTION_SECONDS", 0)
    monkeypatch.setattr(deletion, "PAUSE_SECONDS", 0)
    other = create_demo(gm, "d6").campaign
    expected_counts, campaign, counter = count_rows(), create_demo(gm, "d100").campaign, count()

    def interrupt(execute, sql, *args):
        if sql.startswith("DELETE") and next(counter) == statement_count:
            raise KeyboardInterrupt
        return execute(sql, *args)

    initial_counts = count_rows()
    with connection.execute_wrapper(interrupt), pytest.raises(KeyboardInterrupt):
        deletion.purge_campaign(campaign.pk)
    assert (count_rows() != initial_counts) == bool(statement_count)  # earlier batches were committed
    assert list(Campaign.objects.not_deleted()) == [other]
    assert not trash.filter_restorable(Campaign.objects.all())
    trash.purge_expired_trash()
    assert count_rows() == expected_counts


def test_purging_an_encounter_keeps_its_campaign(gm):
    encounter = create_demo(gm, "d100")
    deletion.purge_encounter(encounter.pk, encounter.campaign_id)
    assert (Campaign.objects.count(), Encounter.objects.count(), LogEntry.objects.count()) == (1, 0, 0)
