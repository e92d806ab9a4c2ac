"""Builds an enlarged demo on a real server, and the data of its shot form."""

from bs4 import BeautifulSoup

from tests.support.clients import DemoTable, get_form_values

HTMX = {"HX-Request": "true"}


def create_large_table(server, system="d100", **size):
    table = DemoTable.create(server, system)
    server.seed("grow_campaign", table.gm.encounter, table.hero, **size)
    return table


def create_devices(table):
    """Return the six devices of a full table: the GM, four phones and the shared screen."""
    phones = [table.seat_player(table.hero), table.seat_player(), table.seat_player()]
    return [table.gm, *phones, phones[0], table.open_screen()]


def grant_actions(table):
    fields = {table.gm.server.version.actions_field: 3}
    return table.gm.send_command("adjust", table.hero, **fields).raise_for_status()


def prepare_shot(table):
    """Resupply the hero, grant actions, and return the shot form's values."""
    table.gm.send_command("restore", table.hero).raise_for_status()
    panel = BeautifulSoup(grant_actions(table).text, "html.parser")
    return get_form_values(panel.select_one("form.command"))


def submit_shot(table, values):
    table.gm.http.post(f"/table/gm/{table.gm.encounter}/act/", data=values, headers=HTMX).raise_for_status()
