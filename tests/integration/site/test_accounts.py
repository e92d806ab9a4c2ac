from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.utils import timezone

from armoury.models import Armoury
from gunfight_site.accounts import first_admin
from gunfight_site.accounts.models import SitePolicy, User
from tests.conftest import PASSWORD, create_client

pytestmark = pytest.mark.django_db

NEW_ACCOUNT = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}


def create_guest(name="guest-1", days=1):
    guest = User.objects.create_user(name, guest_until=timezone.now() + timedelta(days=days))
    Armoury.objects.create(name="Demo", system="d6", owner=guest)
    return guest


def test_signing_up_signs_in_an_ordinary_user_for_a_year(client):
    response = client.post("/accounts/signup/", NEW_ACCOUNT)
    user = get_user(client)
    assert (user.username, user.is_staff, user.is_superuser) == ("ada", False, False)
    assert response.cookies["sessionid"]["max-age"] == 365 * 24 * 3600


@pytest.mark.parametrize(
    ("next_url", "expected_url"),
    [("/armouries/", "/armouries/"), ("//elsewhere.example/", "/campaigns/"), ("logout", "/campaigns/")],
)
def test_sign_up_redirects_only_to_local_paths(client, next_url, expected_url):
    assert client.post(f"/accounts/signup/?next={next_url}", NEW_ACCOUNT).url == expected_url


def test_guest_who_signs_up_stays_the_same_user():
    guest = create_guest()
    client = create_client(guest)
    page = client.get("/accounts/signup/").text
    assert "Your guest data expires in 23\xa0hours" in page
    assert guest.username not in page
    client.post("/accounts/signup/", NEW_ACCOUNT)
    user = get_user(client)
    assert (user.pk, user.username, user.is_guest) == (guest.pk, "ada", False)


def test_invalid_sign_up_leaves_guest_unchanged(gm):
    client = create_client(create_guest())
    page = client.post("/accounts/signup/", {**NEW_ACCOUNT, "username": "GM"}).text
    assert "already exists" in page
    assert "Your guest data expires" in page
    assert get_user(client).is_guest


def test_sign_in_transfers_guest_data(gm):
    guest = create_guest()
    shared_group, guest_group = Group.objects.create(name="shared_group"), Group.objects.create(name="own")
    gm.groups.add(shared_group)
    guest.groups.add(shared_group, guest_group)
    client = create_client(guest)
    client.post("/accounts/login/", {"username": "gm", "password": PASSWORD})
    assert get_user(client) == gm
    assert gm.armouries.get().name == "Demo"
    assert set(gm.groups.all()) == {shared_group, guest_group}
    assert not User.objects.filter(pk=guest.pk).exists()


@pytest.mark.parametrize("is_purged", [False, True])
@pytest.mark.parametrize(
    ("url", "form"),
    [("/accounts/login/", {"username": "gm", "password": PASSWORD}), ("/accounts/signup/", NEW_ACCOUNT)],
)
def test_guest_keeps_their_seats_under_a_new_session_key(gm, is_purged, url, form):
    guest = create_guest()
    client = create_client(guest)
    old_session = client.session
    old_session["seats"] = {"1": "token"}
    old_session.save()
    if is_purged:
        guest.delete()
    client.post(url, form)
    assert get_user(client).username == form["username"]
    assert client.session["seats"] == {"1": "token"}
    assert client.session.session_key != old_session.session_key


def test_failed_sign_in_transfers_no_data(gm):
    guest = create_guest()
    create_client(guest).post("/accounts/login/", {"username": "gm", "password": "wrong"})
    assert Armoury.objects.get(name="Demo").owner == guest


def test_switching_accounts_transfers_no_data(gm, stranger, stranger_client):
    Armoury.objects.create(name="Mine", system="d6", owner=stranger)
    stranger_client.post("/accounts/login/", {"username": "gm", "password": PASSWORD})
    assert get_user(stranger_client) == gm
    assert stranger.armouries.count() == 1


def test_only_expired_guests_are_purged(gm):
    create_guest("expired", days=-1)
    unexpired_guest = create_guest("unexpired_guest")
    call_command("purge_guests")
    assert set(User.objects.all()) == {gm, unexpired_guest}
    assert Armoury.objects.get(name="Demo").owner == unexpired_guest


def test_changing_the_password_signs_out_only_other_devices(gm, gm_client):
    other_device = create_client(gm)
    new_password = "another long password"
    gm_client.post(
        "/accounts/", {"old_password": PASSWORD, "new_password1": new_password, "new_password2": new_password}
    )
    assert get_user(gm_client).check_password(new_password)
    assert not get_user(other_device).is_authenticated


def test_admin_link_works_once(client):
    setup_path = first_admin.get_setup_path()
    assert client.post(setup_path[:-2] + "/", NEW_ACCOUNT).status_code == 404
    client.post(setup_path, NEW_ACCOUNT)
    assert get_user(client).is_superuser
    assert client.post(setup_path, {**NEW_ACCOUNT, "username": "eve"}).status_code == 404


def test_admin_closes_sign_up(admin_client, client):
    form = admin_client.get("/admin/accounts/sitepolicy/").url
    admin_client.post(form, {"demos_open": "on"})
    response = client.post("/accounts/signup/", NEW_ACCOUNT)
    assert response.status_code == 403
    assert "Sign-up is closed" in response.text
    assert SitePolicy.get_current().demos_open


def test_admin_resets_a_password_without_mail(admin_client, client, gm):
    new_password = "another long password"
    form = {"password1": new_password, "password2": new_password, "usable_password": "true"}
    admin_client.post(f"/admin/accounts/user/{gm.pk}/password/", form)
    assert client.login(username="gm", password=new_password)
