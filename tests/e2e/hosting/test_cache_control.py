from tests.e2e.hosting.map_images import upload_map_image
from tests.support.clients import DemoTable


def test_pages_of_every_role_are_no_store(server):
    table = DemoTable.create(server)
    campaign_path = f"/campaigns/{table.gm.campaign}/"
    player, screen = table.seat_player(table.hero), table.open_screen()
    responses = [
        *(
            table.gm.http.get(path)
            for path in ("/", "/accounts/", campaign_path, f"{campaign_path}settings/")
        ),
        *(device.http.get(f"{campaign_path}characters/{table.hero}/") for device in (table.gm, player)),
        player.send_command("end_turn", table.hero),
        screen.http.get(table.links["screen"]),
    ]
    for response in responses:
        assert response.status_code == 200, response.url
        assert "no-store" in response.headers["Cache-Control"], response.url


def test_map_images_are_privately_cacheable(server):
    gm_device = DemoTable.create(server).gm
    response = gm_device.http.get(upload_map_image(gm_device, 200))
    assert response.headers["Cache-Control"].startswith("private, max-age=")
