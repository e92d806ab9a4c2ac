"""Writes the fixtures of the current format: `uv run python -m tests.support.stored_formats.make`.

They represent users' existing data, so never regenerate those of a released format.
"""

import shutil
from contextlib import closing
from pathlib import Path

from tests.support.server import Server

USERNAME, PASSWORD = "keeper", "the fixtures' password"
DIRECTORY = Path(__file__).parent


def write_campaigns():
    """Runs in the temporary server's Django shell."""
    from django.contrib.auth import get_user_model

    from combat.campaign_files.container import FORMAT
    from combat.campaign_files.exporting import export_campaign
    from combat.rules.registry import SYSTEMS
    from tests.support.full_campaign import create_full_campaign

    output_directory = DIRECTORY / f"format-{FORMAT}"
    shutil.rmtree(output_directory, ignore_errors=True)
    output_directory.mkdir()
    owner = get_user_model().objects.create_user(USERNAME, password=PASSWORD)
    for key in SYSTEMS:
        with (output_directory / f"{key}.gunfight").open("wb") as file:
            export_campaign(create_full_campaign(owner, key).campaign_id, file)
    print(output_directory)


if __name__ == "__main__":
    # With the key in the environment, the backup holds none.
    with closing(Server(env={"GUNFIGHT_SECRET_KEY": "not kept"})) as server:
        server.run_command("migrate")
        output_directory = Path(
            server.run_python(
                "from tests.support.stored_formats.make import write_campaigns; write_campaigns()"
            )
        )
        server.run_command("backup", output_directory / "sqlite-backup.zip")
    print(*sorted(output_directory.iterdir()), sep="\n")
