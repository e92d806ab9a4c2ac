"""The server behind nginx with TLS, configured by the block in docs/hosting.md."""

import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import pytest

from gunfight_site.limits import MEGABYTE
from tests.e2e.hosting.map_images import upload_map_image
from tests.support.clients import DemoTable, wait_for_update
from tests.support.raw_http import build_request_head, open_connection, read_response, wait_until
from tests.support.server import Server, find_free_port

pytestmark = pytest.mark.e2e

HOSTING_MANUAL = Path(__file__).parents[3] / "docs" / "hosting.md"
# What Debian's nginx.conf provides, with every path inside the test's directory.
MAIN_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    include gunfight.conf;
}
"""


class Proxy:
    """The part of `Server`'s interface that `DemoTable` and `Device` use, reached through nginx."""

    def __init__(self, server, port, directory):
        self.server, self.port, self.directory = server, port, directory
        self.url = f"https://127.0.0.1:{port}"
        self.ssl_context = ssl.create_default_context(cafile=directory / "fullchain.pem")

    def create_client(self, **options):
        client = self.server.create_client(
            **options | {"verify": self.ssl_context, "headers": {"Origin": self.url}}
        )
        client.base_url = self.url
        return client

    def open_socket(self, device):
        uri = device.socket_options["uri"].replace("ws://", "wss://")
        return device.open_socket(uri=uri, ssl=self.ssl_context)

    def open_connection(self):
        return self.ssl_context.wrap_socket(open_connection(self.port), server_hostname="127.0.0.1")

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def write_configuration(directory, proxy_port, server_port):
    """Write the manual's block, with only its addresses and paths replaced."""
    (block,) = re.findall(r"```nginx\n(.*?)```", HOSTING_MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    replacements = {
        "listen 443": f"listen 127.0.0.1:{proxy_port}",
        "127.0.0.1:8000": f"127.0.0.1:{server_port}",
        "/etc/ssl/gunfight": str(directory),
        "/var/log/nginx": str(directory),
    }
    for documented_value, test_value in replacements.items():
        assert documented_value in block
        block = block.replace(documented_value, test_value)
    (directory / "gunfight.conf").write_text(block)
    (directory / "nginx.conf").write_text(MAIN_CONFIGURATION)


def create_certificate(directory):
    arguments = (
        "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
        " -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(["openssl", *arguments.split()], cwd=directory, check=True, capture_output=True)


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (nginx and shutil.which("openssl")):
        pytest.skip("nginx or openssl is not installed.")
    directory, port = tmp_path_factory.mktemp("nginx"), find_free_port()
    create_certificate(directory)
    with Server(env={"GUNFIGHT_PUBLIC_URL": f"https://127.0.0.1:{port}"}) as server:
        write_configuration(directory, port, server.port)
        proxy = Proxy(server, port, directory)
        with subprocess.Popen([nginx, "-p", directory, "-c", "nginx.conf", "-e", "stderr"]) as process:
            try:
                wait_until(lambda: process.poll() is not None or proxy.is_listening())
                assert process.poll() is None, "nginx rejected its configuration."
                yield proxy
            finally:
                process.terminate()


def test_gm_and_player_share_live_updates(proxy):
    table = DemoTable.create(proxy)
    player = table.seat_player(table.hero)
    with proxy.open_socket(table.gm) as gm_socket, proxy.open_socket(player) as player_socket:
        wait_for_update(gm_socket), wait_for_update(player_socket)
        player.send_command("end_turn", table.hero).raise_for_status()
        wait_for_update(gm_socket, "ends the turn")
        wait_for_update(player_socket, "ends the turn")
    invitation = table.gm.http.get(f"/campaigns/{table.gm.campaign}/invite/")
    assert proxy.url + table.links["join"] in invitation.text
    assert "Strict-Transport-Security" in invitation.headers
    assert all(cookie.secure for cookie in table.gm.http.cookies.jar)


def test_export_larger_than_the_nginx_default_limit_imports(proxy):
    gm_device = DemoTable.create(proxy).gm
    upload_map_image(gm_device, 1500)
    campaign_file = gm_device.http.get(f"/campaigns/{gm_device.campaign}/export/").content
    assert len(campaign_file) > MEGABYTE
    response = gm_device.http.post("/campaigns/import/", files={"file": ("demo.gunfight", campaign_file)})
    assert response.status_code == 200
    assert "Imported" in response.text


def test_gunfight_applies_the_size_limit_before_nginx_buffers_the_body(proxy):
    with proxy.open_connection() as connection:
        connection.sendall(build_request_head("POST", "/campaigns/import/", None, {"Content-Length": 2**31}))
        status_code, text = read_response(connection)
    assert status_code == 413
    assert "Sign in to send more than 1 MB" in text
