import pytest
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from combat.web.armoury.urls import armoury_patterns, item_patterns

READ_ONLY_URL_NAMES = {"browse", "compare", "cards", "export", "item", "copy"}


def build_urls(armoury):
    """Return every URL of `armoury`, keyed by URL name."""
    url_arguments = {"kind": "weapon", "file_format": "csv", "upload_pk": 1}
    groups = [(armoury_patterns, {}), (item_patterns, {"item_pk": armoury.items.first().pk})]
    return {
        pattern.name: reverse(
            f"armoury:{pattern.name}",
            kwargs={
                "pk": armoury.pk,
                **outer,
                **{name: url_arguments[name] for name in pattern.pattern.converters},
            },
        )
        for patterns, outer in groups
        for pattern in patterns
        if hasattr(pattern, "name")
    }


def test_private_armoury_returns_404_to_other_users(own_armoury, stranger_client, curator_client, client):
    for name, url in build_urls(own_armoury).items():
        assert stranger_client.post(url).status_code == 404, name
        assert curator_client.post(url).status_code == 404, name
        assert client.post(url).status_code == (302 if name == "copy" else 404), name
    assertNotContains(stranger_client.get("/armouries/"), "My guns")


def assert_read_only(client, armoury):
    for name, url in build_urls(armoury).items():
        assert client.post(url).status_code in ((200, 302, 422) if name in READ_ONLY_URL_NAMES else (403,)), (
            name
        )
    assertContains(client.get("/armouries/"), armoury.name)


def test_gm_has_read_only_access_to_site_armouries(gm_client, site_armoury):
    assert_read_only(gm_client, site_armoury)


def test_co_gm_reads_the_campaigns_armouries(campaign, own_armoury, stranger, stranger_client):
    campaign.co_gms.add(stranger)
    assert_read_only(stranger_client, own_armoury)


def test_player_reads_the_campaigns_armouries_and_no_others(player_client, own_armoury, site_armoury):
    assert_read_only(player_client, own_armoury)
    assert player_client.get(f"/armouries/{site_armoury.pk}/").status_code == 404


@pytest.mark.parametrize("deleted_object", ["seat", "campaign"])
def test_player_access_is_revoked_with_seat_or_campaign(player_client, campaign, own_armoury, deleted_object):
    if deleted_object == "seat":
        campaign.seats.all().delete()
    else:
        campaign.deleted_at = timezone.now()
        campaign.save()
    assert player_client.get(f"/armouries/{own_armoury.pk}/").status_code == 404
    assert "login" in player_client.get("/armouries/").url
