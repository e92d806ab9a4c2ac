import pytest
from django.urls import reverse

from combat.campaigns.locks import campaign_changed
from combat.campaigns.models import Campaign
from tests.support.pages import Page


@pytest.fixture
def open_rules(gm, gm_client):
    def open_rules(system):
        campaign = Campaign.objects.create(owner=gm, name="Dust", system_key=system)
        return Page(gm_client, reverse("campaigns:house_rules", args=[campaign.pk]))

    return open_rules


def get_stored_rules():
    return Campaign.objects.get().house_rules_data


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_saving_the_defaults_stores_nothing(open_rules, system):
    page = open_rules(system).press("Save")
    assert (page.status, get_stored_rules(), page.get_text(".changed")) == (200, {}, "")


def test_changed_rule_is_marked_and_can_be_reset(open_rules):
    page = open_rules("d6").press("Save", {"armor-light": "d6", "turn-move": 25, "surprise": None})
    assert get_stored_rules() == {
        "surprise": False,
        "armor": {"light": {"count": 1, "sides": 6, "bonus": 0}},
        "turn": {"move": 25},
    }
    assert "Light absorbs Changed Default: D3" in page.get_text(".changed")
    page = page.press("Reset Light absorbs", {"turn-move": 20})
    assert get_stored_rules() == {"surprise": False, "turn": {"move": 20}}
    page.press("Reset all", {"turn-move": "nonsense"})
    assert get_stored_rules() == {}


def test_weapon_types_are_added_removed_and_reset(open_rules):
    page = open_rules("d100").press("Save", {"weapon_types-3-name": "Bow", "weapon_types-0-remove": "on"})
    assert [weapon_type.name for weapon_type in Campaign.objects.get().house_rules.weapon_types] == [
        "Basic",
        "Heavy",
        "Bow",
    ]
    page.press("Reset Range modifiers and hands")
    assert get_stored_rules() == {}


def test_inconsistent_rules_are_rejected_and_redisplayed(open_rules):
    page = open_rules("d6").press("Save", {"ranges-near": 500})
    assert (page.status, get_stored_rules()) == (422, {})
    assert "must reach further" in page.get_text(".invalid-feedback")
    assert page.soup.select_one("[name=ranges-near]")["value"] == "500"


def test_concurrent_edits_are_merged(open_rules):
    page = open_rules("d100")
    page.press("Save", {"cover-light": 3})
    page.press("Save", {"cover-heavy": 6})
    assert get_stored_rules() == {"cover": {"light": 3, "heavy": 6}}


def test_saving_sends_campaign_changed(open_rules, django_capture_on_commit_callbacks):
    page, campaign_ids = open_rules("d6"), []

    def record_signal(campaign_id, **_):
        campaign_ids.append(campaign_id)

    campaign_changed.connect(record_signal)
    with django_capture_on_commit_callbacks(execute=True):
        page.press("Save", {"turn-move": 25})
    campaign_changed.disconnect(record_signal)
    assert campaign_ids == [Campaign.objects.get().pk]


@pytest.mark.parametrize("name", ["pistol", " Pistol "])
def test_duplicate_weapon_type_is_rejected(open_rules, name):
    page = open_rules("d100").press("Save", {"weapon_types-3-name": name})
    assert "are the same weapon type" in page.get_text("main")
    assert get_stored_rules() == {}


def test_stored_duplicate_weapon_types_do_not_block_other_edits(gm, gm_client):
    stored = {"weapon_types": [{"name": "Pistol"}, {"name": "pistol"}]}
    campaign = Campaign.objects.create(owner=gm, name="Dust", system_key="d100", house_rules_data=stored)
    Page(gm_client, reverse("campaigns:house_rules", args=[campaign.pk])).press("Save", {"cover-light": 3})
    house_rules = Campaign.objects.get().house_rules
    assert (house_rules.cover.light, len(house_rules.weapon_types)) == (3, 2)
