"""Data from the first release must open, and its fights carry on, in every later one."""

from contextlib import closing

import pytest

from combat.encounters.models import Encounter
from tests.support.clients import Device, find_in_response
from tests.support.server import Server
from tests.support.stored_formats.make import DIRECTORY, PASSWORD, USERNAME

FORMAT_1 = DIRECTORY / "format-1"


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_an_export_imports_and_its_fight_carries_on(gm_client, system):
    with (FORMAT_1 / f"{system}.gunfight").open("rb") as file:
        assert (
            f"Saga of the {system} ✦"
            in gm_client.post("/campaigns/import/", {"file": file}, follow=True).text
        )
    for encounter in Encounter.objects.all():
        assert encounter.name in gm_client.get(encounter.get_absolute_url(), follow=True).text
    act = f"/table/gm/{Encounter.objects.running().get().pk}/act/"
    assert "Second thoughts" not in gm_client.post(act, {"do": "type_dice", "faces": "4"}).text
    assert [gm_client.post(act, {"do": do}).status_code for do in ("undo", "undo", "redo")] == [200] * 3


@pytest.mark.e2e
def test_a_database_is_upgraded_and_its_fights_carry_on():
    with closing(Server()) as server:
        server.run_command("restore", FORMAT_1 / "sqlite-backup.zip")
        server.start()
        gm = Device(server, "gm")
        gm.http.get("/accounts/login/")
        gm.http.post("/accounts/login/", data={"username": USERNAME, "password": PASSWORD})
        for campaign in (1, 2):
            page = gm.http.get(f"/campaigns/{campaign}/invite/")
            gm.encounter = find_in_response(r'href="/encounters/(\d+)/"', page)
            table = gm.http.get(f"/encounters/{gm.encounter}/")
            assert "Roll 1D6" in table.text
            assert gm.http.get(find_in_response(r'<image[^>]* href="([^"]+)"', table)).content.startswith(
                b"RIFF"
            )
            assert gm.send_command("redo").status_code == 200
            assert gm.send_command("undo").status_code == 200
