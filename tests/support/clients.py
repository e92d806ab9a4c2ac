"""HTTP and WebSocket clients of a running `Server`, for tests and benchmarks that need no browser.

table = DemoTable.create(server)
player = table.seat_player()
with player.open_socket() as socket:
    table.gm.send_command("add_note", text="Lights out")
    wait_for_update(socket, "Lights out")
"""

import html
import re
import secrets
import time
from dataclasses import dataclass

from websockets.sync.client import connect

TIMEOUT_SECONDS = 30


def find_in_response(pattern, response):
    """Return the first group of `pattern` in `response.text`, unescaped."""
    match = re.search(pattern, response.text)
    assert match, f"Pattern {pattern!r} is not in the response (status {response.status_code})."
    return html.unescape(match[1])


def get_form_values(form):
    """Return the data that a browser would submit for `form`, a Beautiful Soup tag."""
    values = {}
    for field in form.select("input, select"):
        if field.name == "select":
            values[field["name"]] = (field.select_one("[selected]") or field.option)["value"]
        elif field.get("type") != "checkbox":
            values[field["name"]] = field.get("value", "")
        elif field.has_attr("checked"):
            values.setdefault(field["name"], []).append(field.get("value", "on"))
    return values


def wait_for_update(socket, text=""):
    """Return the next message that contains `text`, skipping heartbeats."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while (message := socket.recv(deadline - time.monotonic())) == "null" or text not in message:
        pass
    return message


class Device:
    """A client with its own cookies. `campaign` and `encounter` are primary keys."""

    def __init__(self, server, role, campaign=None, encounter=None, cookies=None):
        self.server, self.role, self.campaign, self.encounter = server, role, campaign, encounter
        # Plain HTTP, and loading the certificates would take longer than most tests.
        self.http = server.create_client(cookies=cookies, follow_redirects=True, verify=False)

    def open_tab(self, server=None):
        """Return a device with a copy of these cookies, optionally for another `server`."""
        return Device(server or self.server, self.role, self.campaign, self.encounter, self.http.cookies)

    def send_command(self, do, actor="", key=None, **fields):
        """POST the command tagged `do` with the idempotency key `key`. Omitted fields use defaults."""
        data = {"key": key or secrets.token_hex(8), "do": do, "actor": actor, **fields}
        url = f"/table/{self.role}/{self.encounter}/act/"
        return self.http.post(url, data=data, headers={"HX-Request": "true"})

    @property
    def socket_options(self):
        """Keyword arguments for `connect` of `websockets.sync.client` or `websockets.asyncio.client`."""
        query = f"?encounter={self.encounter}" if self.role == "gm" else ""
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        return {
            "uri": f"ws://127.0.0.1:{self.server.port}/live/{self.role}/{self.campaign}/{query}",
            "origin": self.server.url,
            "additional_headers": {"Cookie": cookies},
            "proxy": None,
            "open_timeout": TIMEOUT_SECONDS,
        }

    def open_socket(self, **options):
        """Open a WebSocket, whose first update contains every fragment."""
        return connect(**self.socket_options | options)


@dataclass
class DemoTable:
    gm: Device
    hero: str  # the key of the character whose turn it is at the start
    links: dict[str, str]  # the paths of "join", "screen" and "co-gm"

    @classmethod
    def create(cls, server, system="d100"):
        """Create a demo as a new guest."""
        gm = Device(server, "gm")
        gm.http.get("/")
        page = gm.http.post(f"/demo/{system}/")
        gm.campaign = int(find_in_response(r"/campaigns/(\d+)/invite/", page))
        gm.encounter = int(find_in_response(r"/table/gm/(\d+)/act/", page))
        invitation = gm.http.get(f"/campaigns/{gm.campaign}/invite/")
        links = {
            name: find_in_response(rf'id="{name}-link" value="https?://[^/]+([^"]+)"', invitation)
            for name in ("join", "screen", "co-gm")
        }
        return cls(gm, find_in_response(r'name="actor" value="(\w+)"', page), links)

    def seat_player(self, character=None, server=None):
        """Return a player's device seated as `character`, by default the first unseated one."""
        player = self._create_device(server, "player")
        join_page = player.http.get(self.links["join"])
        character = character or find_in_response(r'name="character" value="(\w+)"', join_page)
        player.http.post(self.links["join"], data={"character": character}).raise_for_status()
        return player

    def open_screen(self, server=None):
        screen = self._create_device(server, "screen")
        screen.http.get(self.links["screen"]).raise_for_status()
        return screen

    def _create_device(self, server, role):
        return Device(server or self.gm.server, role, self.gm.campaign, self.gm.encounter)
