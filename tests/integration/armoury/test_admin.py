import re

import pytest
from django.contrib.admin.models import LogEntry
from django.db import connection
from pytest_django.asserts import assertContains, assertNotContains

from armoury.models import BATCH_SIZE, Armoury
from tests.support.armoury_import import import_content
from tests.support.armoury_samples import build_weapon_csv, build_weapon_form_data

ITEMS = "/admin/armoury/item/"


def post_action(client, action, items, **fields):
    selected = [item.pk for item in items]
    return client.post(ITEMS, {"action": action, "_selected_action": selected, **fields}, follow=True)


def test_curator_can_access_only_armoury_models(curator_client):
    apps = curator_client.get("/admin/").context["app_list"]
    assert [model["name"] for app in apps for model in app["models"]] == ["Armouries", "Items"]
    assert curator_client.get("/admin/auth/group/").status_code == 403


def test_admin_excludes_private_armouries(curator_client, site_armoury, own_armoury):
    for page in (ITEMS, "/admin/armoury/armoury/"):
        assertContains(response := curator_client.get(page), "Harbour")
        assertNotContains(response, "My guns")
    assert curator_client.get(f"{ITEMS}{own_armoury.items.first().pk}/change/").status_code == 302


def test_search_and_filters(curator_client, site_armoury):
    query = {"q": "MÜLLER semi", "armoury": site_armoury.pk, "kind__exact": "weapon"}
    assert [item.name for item in curator_client.get(ITEMS, query).context["cl"].result_list] == [
        "Müller carbine"
    ]


def test_add_view_requires_armoury_and_kind(curator_client, site_armoury):
    assertContains(curator_client.get(f"{ITEMS}add/"), "Continue")
    url = f"{ITEMS}add/?armoury={site_armoury.pk}&kind=weapon"
    assertContains(
        curator_client.post(url, build_weapon_form_data(name="Zip gun", damage="lots")),
        "Use dice such as 2D6",
    )
    assertContains(curator_client.post(url, build_weapon_form_data(name="QUAY PISTOL")), "already has")
    curator_client.post(url, build_weapon_form_data(name="Zip gun", reload="recharge 2"))
    assert site_armoury.items.get(name="Zip gun").cells["Reload"] == "_2_"


def test_edit_preserves_uid_and_is_logged(curator_client, site_armoury):
    item = site_armoury.items.get(name="Quay pistol")
    curator_client.post(f"{ITEMS}{item.pk}/change/", build_weapon_form_data(damage="3d6"))
    assert site_armoury.items.get(uid=item.uid).cells["Damage"] == "3D6"
    assertContains(curator_client.get(f"{ITEMS}{item.pk}/history/"), "Changed Damage.")


def test_bulk_retire_and_restore(curator_client, site_armoury):
    post_action(curator_client, "retire_items", site_armoury.items.all()[:3])
    assert (site_armoury.items.in_use().count(), LogEntry.objects.count()) == (1, 3)
    post_action(curator_client, "restore_items", site_armoury.items.all())
    assert site_armoury.items.in_use().count() == 4


@pytest.mark.parametrize(
    ("action", "statement"),
    [("retire_items", 'UPDATE "armoury_item"'), ("delete_selected", 'DELETE FROM "armoury_item"')],
)
def test_bulk_action_writes_one_batch_per_transaction(transactional_db, admin_client, action, statement):
    item_count = 2 * BATCH_SIZE + 50
    armoury = Armoury(name="Large", system="d100")
    import_content(armoury, build_weapon_csv(item_count))
    row_counts, transactions, log_insert_sizes = [], [], []

    def record_write(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        if sql.startswith(statement) and context["cursor"].rowcount:
            row_counts.append(context["cursor"].rowcount)
            transactions.append(connection.atomic_blocks[0])
        elif sql.startswith('INSERT INTO "django_admin_log"'):
            log_insert_sizes.append(sum(str(value).startswith("Mark ") for value in parameters))
        return result

    with connection.execute_wrapper(record_write):
        post_action(admin_client, action, armoury.items.all(), post="yes")
    assert row_counts == [BATCH_SIZE, BATCH_SIZE, 50]
    assert len(set(transactions)) == 3
    assert max(log_insert_sizes) <= BATCH_SIZE
    assert (armoury.items.in_use().count(), LogEntry.objects.count()) == (0, item_count)


def test_bulk_copy_generates_unique_names(curator_client, site_armoury):
    original = site_armoury.items.get(name="Coil lance")
    for _ in range(2):
        post_action(curator_client, "copy_items", [original])
    lances = site_armoury.items.matching("coil")
    assert {item.name for item in lances} == {"Coil lance", "Coil lance (copy)", "Coil lance (copy 2)"}


@pytest.mark.parametrize(("system", "copied"), [("d100", 4), ("d6", 0)])
def test_bulk_copy_to_another_armoury_of_the_same_system(curator_client, site_armoury, system, copied):
    target = Armoury.objects.create(name="Other", system=system)
    post_action(curator_client, "copy_items", site_armoury.items.all(), target=target.pk)
    assert target.items.count() == copied


def test_change_form_links_to_import_and_disables_system(curator_client, site_armoury):
    url = f"/admin/armoury/armoury/{site_armoury.pk}/change/"
    assertContains(curator_client.get(url), f"/armouries/{site_armoury.pk}/import/")
    curator_client.post(url, {"name": "Docks", "system": "d6"})
    assert Armoury.objects.get(name="Docks").system == "d100"


def test_deletes_more_items_than_the_form_field_limit(admin_client, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS = 20
    armoury = Armoury(name="Large", system="d100")
    import_content(armoury, build_weapon_csv(30))
    confirmation = post_action(
        admin_client, "delete_selected", armoury.items.all()[:1], select_across="1", index="0"
    )
    values = re.findall(r'name="_selected_action" value="([^"]*)"', confirmation.text)
    import_content(armoury, "Weapon,Damage\nLater pistol,2D6")
    response = admin_client.post(
        ITEMS, {"action": "delete_selected", "post": "yes", "_selected_action": values}
    )
    assert response.status_code == 302
    assert [item.name for item in armoury.items.all()] == ["Later pistol"]
