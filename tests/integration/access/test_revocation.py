"""A revoked GM socket closes before the next update, on one SQLite server and across PostgreSQL servers."""

import pytest
from websockets import ConnectionClosed, InvalidStatus

from combat.web.live.sockets import CLOSE_CODE_REVOKED
from tests.conftest import PASSWORD
from tests.e2e.hosting.test_socket_access import create_co_gm
from tests.support.clients import DemoTable, Device, wait_for_update
from tests.support.postgres import Postgres, find_bin_directory
from tests.support.server import Server

pytestmark = pytest.mark.e2e

NEW_PASSWORD = "another long password"


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def servers(request):
    """The server that receives requests, and the one that holds the sockets."""
    if request.param == "sqlite":
        yield (request.getfixturevalue("server"),) * 2
        return
    if not find_bin_directory():
        pytest.skip("PostgreSQL is not installed.")
    with Postgres() as database:
        env = {"DATABASE_URL": database.url, "GUNFIGHT_SECRET_KEY": "the same on every machine" * 3}
        with Server(env=env) as first, Server(env=env) as second:
            yield first, second


def sign_in(server, table):
    device = Device(server, "gm", table.gm.campaign, table.gm.encounter)
    device.http.get("/accounts/login/")
    device.http.post(
        "/accounts/login/", data={"username": f"co-gm-{table.gm.campaign}", "password": PASSWORD}
    )
    return device


def change_password(device):
    form = {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert "Password changed" in device.http.post("/accounts/", data=form).text


@pytest.mark.parametrize("cause", ["own password", "changepassword", "sign-out", "deactivation", "deletion"])
def test_revoked_socket_gets_no_further_update(servers, cause):
    server, socket_server = servers
    table = DemoTable.create(server)
    co_gm, username = create_co_gm(server, table), f"co-gm-{table.gm.campaign}"
    users = f"from gunfight_site.accounts.models import User; User.objects.filter(username={username!r})"
    with (
        co_gm.open_tab(socket_server).open_socket() as revoked,
        table.gm.open_tab(socket_server).open_socket() as valid,
    ):
        wait_for_update(revoked), wait_for_update(valid)
        match cause:
            case "own password":
                change_password(sign_in(server, table))
            case "changepassword":
                server.run_python(
                    f"import getpass; getpass.getpass = lambda prompt: {NEW_PASSWORD!r}\n"
                    "from django.core.management import call_command\n"
                    f"call_command('changepassword', {username!r})"
                )
            case "sign-out":
                co_gm.http.post("/accounts/logout/")
            case "deactivation":
                server.run_python(f"{users}.update(is_active=False)")
            case "deletion":
                server.run_python(f"{users}.delete()")
        table.gm.send_command("add_note", text="A later note").raise_for_status()
        with pytest.raises(ConnectionClosed) as closed:
            wait_for_update(revoked)
        assert closed.value.rcvd.code == CLOSE_CODE_REVOKED
        wait_for_update(valid, "A later note")


def test_password_change_keeps_its_own_browser_and_every_seat(server):
    table = DemoTable.create(server)
    co_gm, other_browser = create_co_gm(server, table), sign_in(server, table)
    other_browser.http.post(table.links["join"], data={"character": table.hero}).raise_for_status()
    change_password(co_gm)
    with pytest.raises(InvalidStatus):
        other_browser.open_socket().close()
    other_browser.role = "player"
    with co_gm.open_socket() as gm_socket, other_browser.open_socket() as player_socket:
        wait_for_update(gm_socket), wait_for_update(player_socket)
        assert other_browser.http.get("/campaigns/").url.path == "/accounts/login/"
        co_gm.send_command("end_turn", table.hero).raise_for_status()
        wait_for_update(gm_socket, "ends the turn"), wait_for_update(player_socket, "ends the turn")
    assert other_browser.http.get(f"/play/{table.gm.campaign}/").status_code == 200
