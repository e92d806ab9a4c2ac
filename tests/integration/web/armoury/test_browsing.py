import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from tests.support.armoury_import import import_content
from tests.support.armoury_samples import WEAPONS, build_weapon_csv


def search_names(client, armoury, **query):
    return [item.name.split()[0] for item in client.get(f"/armouries/{armoury.pk}/", query).context["page"]]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({}, ["Coil", "Deck", "Müller", "Quay"]),
        ({"q": "MÜL"}, ["Müller"]),
        ({"q": "loud shell"}, ["Deck"]),
        ({"q": "%"}, []),
        ({"by-type": "Basic", "by-modes": "Full auto"}, ["Müller"]),
        ({"by-reload": "Recharge"}, ["Coil"]),
        ({"sort": "long"}, ["Deck", "Quay", "Müller", "Coil"]),
        ({"sort": "-damage"}, ["Coil", "Deck", "Müller", "Quay"]),
        ({"sort": "type"}, ["Deck", "Müller", "Coil", "Quay"]),
        ({"kind": "armour"}, []),
        (
            {"sort": "x__y", "kind": "?", "page": "-", "item": "9" * 30, "q": "\0"},
            ["Coil", "Deck", "Müller", "Quay"],
        ),
    ],
)
def test_search_filters_and_order(gm_client, site_armoury, query, names):
    assert search_names(gm_client, site_armoury, **query) == names


def test_retired_items_require_filter(gm_client, own_armoury):
    own_armoury.items.filter(name="Coil lance").update(retired=True)
    assert "Coil" not in search_names(gm_client, own_armoury)
    assert search_names(gm_client, own_armoury, retired="on") == ["Coil"]


def test_htmx_search_returns_fragment_and_preserves_selection(gm_client, site_armoury):
    query = {"q": "coil", "item": site_armoury.items.get(name="Quay pistol").pk}
    response = gm_client.get(f"/armouries/{site_armoury.pk}/", query, headers={"HX-Request": "true"})
    assertNotContains(response, "<html")
    assertContains(response, "checked>Quay pistol")


def test_comparison_marks_the_rows_that_differ(gm_client, site_armoury):
    url = f"/armouries/{site_armoury.pk}/compare/"
    pks = [item.pk for item in site_armoury.items.matching("basic")]
    rows = gm_client.get(url, {"item": pks}).context["rows"]
    assert [column.heading for column, _, differs in rows if not differs] == ["Type"]
    assertContains(gm_client.get(url, {"item": pks[0]}, follow=True), "Tick 2 to 6 items")


def test_cards_show_selection_or_search_results(gm_client, site_armoury):
    url = f"/armouries/{site_armoury.pk}/cards/"
    assertContains(gm_client.get(url, {"q": "basic"}), "<article", count=2)
    assertContains(gm_client.get(url, {"item": site_armoury.items.first().pk}), "<article", count=1)


def test_item_names_are_html_escaped(gm_client, own_armoury):
    import_content(own_armoury, WEAPONS.replace("Quay pistol", "<b>Bold</b>"))
    item = own_armoury.items.get(name="<b>Bold</b>")
    for page in ("", "cards/", f"items/{item.pk}/", f"items/{item.pk}/edit/"):
        assertContains(response := gm_client.get(f"/armouries/{own_armoury.pk}/{page}"), "&lt;b&gt;Bold")
        assertNotContains(response, "<b>Bold")


@pytest.mark.parametrize("page", ["", "cards/", "export.csv"])
def test_query_count_is_independent_of_item_count(
    gm_client, own_armoury, page, django_assert_max_num_queries
):
    url = f"/armouries/{own_armoury.pk}/{page}"
    with CaptureQueriesContext(connection) as baseline_queries:
        gm_client.get(url)
    count = len(baseline_queries)
    import_content(own_armoury, build_weapon_csv(60))
    with django_assert_max_num_queries(count):
        gm_client.get(url)


def test_table_omits_optional_columns_that_no_item_uses(gm_client, own_armoury):
    def list_optional_headings():
        html = gm_client.get(f"/armouries/{own_armoury.pk}/", {"q": "Quay"}).text
        assert html.count('<th class="stat"') == html.count('<td class="stat"')
        return [heading for heading in ("Ammo", "Blast", "Smoke") if f">{heading}</button>" in html]

    assert list_optional_headings() == ["Ammo"]
    import_content(own_armoury, "Weapon,Damage,Blast\nFrag grenade,2D6,4")
    assert list_optional_headings() == ["Ammo", "Blast"]
    import_content(own_armoury, "Weapon,Damage,Blast,Smoke\nSmoke grenade,0,4,Yes")
    assert list_optional_headings() == ["Ammo", "Blast", "Smoke"]
