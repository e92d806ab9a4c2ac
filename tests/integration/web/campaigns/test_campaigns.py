import pytest
from django.urls import reverse

from armoury.models import Armoury
from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.characters.models import Character
from combat.encounters.writer import apply_character_command, lock_encounter
from combat.rules.commands.inventory import EditSheet
from combat.rules.commands.turns import CloseEncounter
from combat.services.demos import create_demo
from tests.support.pages import Page, count_queries


@pytest.fixture
def encounter(gm):
    return create_demo(gm, "d100")


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_new_campaign_has_templates_and_visible_armouries(gm, gm_client, stranger, system):
    site_armoury, own_armoury, _ = (
        Armoury.objects.create(name="A", system=system, owner=owner) for owner in (None, gm, stranger)
    )
    page = Page(gm_client, reverse("campaigns:list"))
    for _ in range(2):
        home_page = page.press("Create campaign", {"name": "<Dust>", "system_key": system})
    assert home_page.get_text("h1") == "<Dust>"
    assert "Thug" in home_page.get_text()
    assert set(Campaign.objects.get().armouries.all()) == {site_armoury, own_armoury}


def test_invalid_form_can_be_corrected_and_resubmitted(gm_client):
    page = Page(gm_client, reverse("campaigns:list"))
    rejected = page.press("Create campaign", {"name": "Dust"})
    assert (rejected.status, Campaign.objects.count()) == (422, 0)
    assert rejected.press("Create campaign", {"system_key": "d6"}).get_text("h1") == "Dust"


def test_list_shows_only_own_campaigns(encounter, gm_client, stranger_client):
    assert "4 in the party" in Page(gm_client, reverse("campaigns:list")).get_text()
    assert encounter.campaign.name not in Page(stranger_client, reverse("campaigns:list")).get_text()


def test_home_page_omits_spawned_characters_and_has_constant_query_count(encounter, gm_client):
    campaign, url = encounter.campaign, encounter.campaign.get_absolute_url()
    assert "Lurker" not in Page(gm_client, url).get_text()
    query_count = count_queries(gm_client, url)
    Character.objects.bulk_create(character.copy("Twin") for character in campaign.characters.party())
    campaign.encounters.create(name="Later")
    assert count_queries(gm_client, url) == query_count


def test_settings_reject_other_users_armouries(encounter, gm, gm_client, stranger):
    own_armoury, other_armoury = (
        Armoury.objects.create(name="A", system="d100", owner=owner) for owner in (gm, stranger)
    )
    page = Page(gm_client, reverse("campaigns:settings", args=[encounter.campaign_id]))
    assert page.press("Save", {"armouries": [other_armoury.pk]}).status == 422
    page.press("Save", {"armouries": [own_armoury.pk], "player_access": "edit", "players_type_dice": None})
    campaign = Campaign.objects.get()
    assert (campaign.player_access, campaign.players_type_dice) == ("edit", False)
    assert list(campaign.armouries.all()) == [own_armoury]


def test_rest_requires_no_running_encounter(encounter, gm_client):
    campaign, gm = encounter.campaign, Viewer(encounter.campaign, "gm")
    for character in campaign.characters.filter(is_template=False):
        apply_character_command(gm, EditSheet(actor=character.key, changes={"health": 1}))
    rejected = gm_client.post(reverse("campaigns:rest", args=[campaign.pk]), {"heal": "on"})
    assert "cannot rest in a fight" in rejected.text
    with lock_encounter(encounter.pk, gm) as writer:
        writer.execute(CloseEncounter())
    Page(gm_client, campaign.get_absolute_url()).press("Rest the party")
    assert {character.sheet.health_label for character in campaign.characters.party()} == {"unhurt"}
    assert campaign.characters.get(name="Lurker").sheet.health == 1


def test_other_gms_campaign_pages_return_404(encounter, stranger_client, client):
    campaign, key = encounter.campaign_id, encounter.campaign.characters.party()[0].key
    pages = {
        (campaign,): "campaigns:detail campaigns:settings campaigns:house_rules sheets:list sheets:create",
        (campaign, key): "sheets:detail sheets:edit sheets:copy sheets:inventory",
        (campaign, key, "restore"): "sheets:command",
        (encounter.pk,): "encounter_setup:encounter encounter_setup:add encounter_setup:notes",
    }
    urls = [reverse(name, args=args) for args, names in pages.items() for name in names.split()]
    actions = [reverse(name, args=[campaign]) for name in ("campaigns:rest", "encounter_setup:create")]
    actions.append(reverse("sheets:set_archived", args=[campaign, key]))
    for visitor in (stranger_client, client):
        assert {visitor.get(url).status_code for url in urls} == {404}
        assert {visitor.post(url, {"csrfmiddlewaretoken": "x"}).status_code for url in urls + actions} == {
            404
        }


def test_admin_hides_tokens_and_cannot_edit_characters_or_encounters(encounter, admin_client):
    campaign = encounter.campaign
    for instance in (campaign, campaign.characters.first(), encounter):
        name = f"admin:{instance._meta.app_label}_{instance._meta.model_name}"
        assert instance.name in admin_client.get(reverse(f"{name}_changelist")).text
        page = admin_client.get(reverse(f"{name}_change", args=[instance.pk])).text
        assert not any(
            token in page for token in (campaign.join_token, campaign.screen_token, campaign.co_gm_token)
        )
        if instance != campaign:
            for verb in ("change", "delete"):
                assert (
                    admin_client.post(
                        reverse(f"{name}_{verb}", args=[instance.pk]), {"post": "yes"}
                    ).status_code
                    == 403
                )
    admin_client.post(reverse("admin:campaigns_campaign_delete", args=[campaign.pk]), {"post": "yes"})
    assert not Character.objects.exists()
