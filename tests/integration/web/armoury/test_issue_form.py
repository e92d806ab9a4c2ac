import pytest
from pytest_django.asserts import assertContains

from combat.campaigns.models import Campaign
from combat.characters.models import Character

IDEMPOTENCY_DATA = {"csrfmiddlewaretoken": "the same"}


@pytest.fixture
def pistol(own_armoury):
    return own_armoury.items.get(name="Quay pistol")


def post_issue_form(client, item, character, **fields):
    data = {"character": f"{character.campaign_id}-{character.key}", "quantity": 2, **fields}
    return client.post(f"/armouries/{item.armoury_id}/items/{item.pk}/", data, follow=True)


def list_weapons(character):
    character.refresh_from_db()
    return [(weapon.source_uid, weapon.profile) for weapon in character.sheet.weapons]


def test_issue_is_idempotent_and_survives_armoury_deletion(gm_client, pistol, player_character):
    assertContains(
        post_issue_form(gm_client, pistol, player_character, **IDEMPOTENCY_DATA),
        "Issued to Ada: Quay pistol.",
    )
    post_issue_form(gm_client, pistol, player_character, **IDEMPOTENCY_DATA)
    issued = [(pistol.uid, pistol.profile)]
    pistol.armoury.delete()
    assert list_weapons(player_character) == issued


def test_rejected_form_shows_error_and_can_be_resubmitted(gm_client, pistol, player_character):
    assertContains(
        post_issue_form(gm_client, pistol, player_character, quantity=999, **IDEMPOTENCY_DATA),
        "The quantity runs from",
        status_code=422,
    )
    assert list_weapons(player_character) == []
    post_issue_form(gm_client, pistol, player_character, **IDEMPOTENCY_DATA)
    assert len(list_weapons(player_character)) == 1


def test_retired_item_is_not_issued(gm_client, pistol, player_character):
    pistol.retired = True
    pistol.save()
    assertContains(post_issue_form(gm_client, pistol, player_character), "cannot be issued", status_code=422)
    assert list_weapons(player_character) == []


@pytest.mark.parametrize(("access", "count"), [("act", 0), ("edit", 1)])
def test_player_can_issue_only_to_own_editable_sheet(player_client, pistol, player_character, access, count):
    Campaign.objects.update(player_access=access)
    (other := player_character.copy("Bo")).save()
    for character in (player_character, other):
        post_issue_form(player_client, pistol, character)
    assert (len(list_weapons(player_character)), list_weapons(other)) == (count, [])


def test_only_the_viewers_characters_of_that_system_are_offered(
    gm_client, gm, stranger, pistol, player_character
):
    for owner, system in ((gm, "d6"), (stranger, "d100")):
        campaign = Campaign.objects.create(owner=owner, name="Elsewhere", system_key=system)
        Character.from_sheet(campaign, "Cy", campaign.system.sheet_type()).save()
    form = gm_client.get(f"/armouries/{pistol.armoury_id}/items/{pistol.pk}/").context["form"]
    assert list(form.recipients.values()) == [player_character]
