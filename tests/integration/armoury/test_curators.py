import pytest
from django.contrib.auth.models import Group, Permission
from django.utils import timezone

from tests.conftest import create_client

USERS_URL = "/admin/accounts/user/"


def run_action(client, action, user):
    client.post(USERS_URL, {"action": action, "_selected_action": user.pk})
    user.refresh_from_db()


def get_edit_statuses(user, armoury):
    client = create_client(user)
    return [
        client.get(url).status_code for url in ("/admin/armoury/item/", f"/armouries/{armoury.pk}/import/")
    ]


def test_one_action_adds_and_one_removes_a_curator(admin_client, gm, site_armoury):
    run_action(admin_client, "add_curators", gm)
    assert get_edit_statuses(gm, site_armoury) == [200, 200]
    run_action(admin_client, "remove_curators", gm)
    assert get_edit_statuses(gm, site_armoury) == [302, 403]


def test_curator_group_on_the_user_form_sets_staff_status(admin_client, gm, site_armoury):
    data = {
        "username": gm.username,
        "is_active": "on",
        "date_joined_0": "2026-01-01",
        "date_joined_1": "9:00",
    }
    admin_client.post(f"{USERS_URL}{gm.pk}/change/", {**data, "groups": Group.objects.get(name="Curator").pk})
    assert get_edit_statuses(gm, site_armoury) == [200, 200]
    admin_client.post(f"{USERS_URL}{gm.pk}/change/", {**data, "is_staff": "on"})
    assert get_edit_statuses(gm, site_armoury) == [302, 403]


@pytest.mark.parametrize("is_superuser", [True, False])
def test_removed_curator_with_other_permissions_stays_staff(admin_client, gm, is_superuser):
    gm.is_superuser = is_superuser
    gm.save()
    if not is_superuser:
        gm.user_permissions.add(Permission.objects.get(codename="view_user"))
    run_action(admin_client, "add_curators", gm)
    run_action(admin_client, "remove_curators", gm)
    assert gm.is_staff
    assert not gm.groups.exists()


def test_guest_is_not_made_a_curator(admin_client, django_user_model):
    guest = django_user_model.objects.create_user("guest", guest_until=timezone.now())
    run_action(admin_client, "add_curators", guest)
    assert not guest.is_staff
    assert not guest.groups.exists()
