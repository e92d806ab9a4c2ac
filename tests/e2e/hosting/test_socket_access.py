"""WebSocket authorization for every role and every kind of client, on a real server."""

from contextlib import ExitStack

import pytest
from websockets import ConnectionClosed, InvalidStatus

from combat.web.live.sockets import CLOSE_CODE_REVOKED, CLOSE_CODE_TOO_MANY, MAX_SOCKETS_PER_SEAT, routes
from tests.conftest import PASSWORD
from tests.integration.access.rules import BY_ROLE
from tests.support.clients import DemoTable, Device, find_in_response, wait_for_update


def sign_up_device(server, table, username):
    device = Device(server, "gm", table.gm.campaign, table.gm.encounter)
    device.http.get("/accounts/signup/")
    account = {"username": f"{username}-{table.gm.campaign}", "password1": PASSWORD, "password2": PASSWORD}
    assert device.http.post("/accounts/signup/", data=account).url.path == "/campaigns/"
    return device


def create_co_gm(server, table):
    co_gm = sign_up_device(server, table, "co-gm")
    co_gm.http.post(table.links["co-gm"]).raise_for_status()
    return co_gm


def submit_invitation_form(table, action):
    """Submit the invitation page's form whose URL ends with `action`."""
    page = table.gm.http.get(f"/campaigns/{table.gm.campaign}/invite/")
    table.gm.http.post(find_in_response(rf'action="([^"]+/{action}/)"', page)).raise_for_status()


def can_connect(device, **options):
    try:
        with device.open_socket(**options) as socket:
            return bool(wait_for_update(socket))
    except InvalidStatus, ConnectionClosed:
        return False


def wait_for_close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        wait_for_update(socket, "nothing that is ever sent")
    return closed.value.rcvd.code


def test_each_role_accepts_only_authorized_clients(server):
    assert len(routes) == 1, "Add the new WebSocket route to this test."
    table, other_table = DemoTable.create(server), DemoTable.create(server)
    unseated_player = table.seat_player()
    submit_invitation_form(table, "free")
    visitors = {
        "stranger": Device(server, "gm"),
        "another gm": other_table.gm,
        "another gm's player": other_table.seat_player(),
        "another gm's screen": other_table.open_screen(),
        "player": table.seat_player(),
        "freed seat": unseated_player,
        "screen": table.open_screen(),
        "curator": sign_up_device(server, table, "curator"),
        "co-gm": create_co_gm(server, table),
        "gm": table.gm,
    }
    server.run_python(
        "from django.contrib.auth import models, get_user_model\n"
        f"users = get_user_model().objects.filter(username='curator-{table.gm.campaign}')\n"
        "users.update(is_staff=True); users.get().groups.add(models.Group.objects.get(name='Curator'))"
    )
    for role, expected_names in (BY_ROLE | {"anything": set()}).items():
        devices = {
            visitor_name: Device(server, role, table.gm.campaign, table.gm.encounter, visitor.http.cookies)
            for visitor_name, visitor in visitors.items()
        }
        assert {
            visitor_name for visitor_name, device in devices.items() if can_connect(device)
        } == expected_names


def test_gm_cannot_subscribe_to_encounter_of_another_campaign(server):
    table, other_gm = DemoTable.create(server), DemoTable.create(server).gm
    other_gm.encounter = table.gm.encounter
    assert not can_connect(other_gm)


def test_cross_origin_socket_is_rejected(server):
    assert not can_connect(DemoTable.create(server).gm, origin="https://elsewhere.example")


@pytest.mark.parametrize("action", ["free", "move", "screen/replace", "remove"])
def test_revocation_closes_only_the_affected_socket(server, action):
    table = DemoTable.create(server)
    device_factories = {"screen/replace": table.open_screen, "remove": lambda: create_co_gm(server, table)}
    with (
        device_factories.get(action, table.seat_player)().open_socket() as revoked_socket,
        table.seat_player().open_socket() as valid_socket,
    ):
        wait_for_update(revoked_socket)
        submit_invitation_form(table, action)
        assert wait_for_close_code(revoked_socket) == CLOSE_CODE_REVOKED
        table.gm.send_command("add_note", text="Play goes on")
        wait_for_update(valid_socket, "Play goes on")


def test_campaign_deletion_closes_its_sockets(server):
    table = DemoTable.create(server)
    with table.seat_player().open_socket() as socket:
        table.gm.http.post(f"/campaigns/{table.gm.campaign}/delete/").raise_for_status()
        assert wait_for_close_code(socket) == CLOSE_CODE_REVOKED


def test_socket_count_per_seat_is_limited(server):
    player = DemoTable.create(server).seat_player()
    with ExitStack() as sockets:
        for _ in range(MAX_SOCKETS_PER_SEAT):
            wait_for_update(sockets.enter_context(player.open_socket()))
        assert wait_for_close_code(sockets.enter_context(player.open_socket())) == CLOSE_CODE_TOO_MANY
