"""Seeded random play, stored by format 1, is equivalent after import, `restore` and `migrate`."""

from contextlib import closing

import pytest

from combat.campaign_files.importing import import_campaign
from tests.support.server import Server
from tests.support.stored_formats.checks import RANDOM_PLAY_DIRECTORY, load_expected, verify_campaign

SECRET_KEY = "fixture key, not a secret"  # signs the sessions in the backups


@pytest.mark.parametrize("name", load_expected("sqlite"))
def test_imported_campaign_matches_recording(gm, settings, tmp_path, name):
    settings.MEDIA_ROOT = tmp_path
    with (RANDOM_PLAY_DIRECTORY / f"{name}.gunfight").open("rb") as file:
        verify_campaign(import_campaign(file, gm), load_expected("sqlite")[name])


@pytest.mark.e2e
@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_migrated_database_matches_recording_and_keeps_sessions(request, vendor):
    database_url = request.getfixturevalue("postgres").url if vendor == "postgresql" else ""
    with closing(Server(env={"GUNFIGHT_SECRET_KEY": SECRET_KEY, "DATABASE_URL": database_url})) as server:
        server.run_command("restore", RANDOM_PLAY_DIRECTORY / f"{vendor}-backup.zip")
        server.start()
        server.run_python(
            f"from tests.support.stored_formats import checks; checks.verify_database({vendor!r})"
        )
        for expected in load_expected(vendor).values():
            access = expected["access"]
            urls = {
                "gm": f"/encounters/{access['encounter_id']}/",
                "player": f"/play/{access['campaign_id']}/",
                "screen": access["links"][1],
            }
            for role, url in urls.items():
                with server.create_client(cookies=access["cookies"][role]) as client:
                    response = client.get(url, follow_redirects=role == "screen")
                assert response.status_code == 200, url
                assert access["character_name"] in response.text
            with server.create_client(follow_redirects=True) as client:
                assert [client.get(link).status_code for link in access["links"]] == [200] * 3
