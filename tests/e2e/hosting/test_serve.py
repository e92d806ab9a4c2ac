"""`manage.py serve` in a subprocess."""

import re
from contextlib import closing

import pytest

from gunfight_site import network
from tests.conftest import PASSWORD
from tests.support.server import Server

pytestmark = pytest.mark.e2e

PUBLIC_URL = "https://gunfight.example"


def sign_up(client, name, url="/accounts/signup/"):
    client.cookies.clear()
    client.get(url)
    return client.post(url, data={"username": name, "password1": PASSWORD, "password2": PASSWORD})


def test_first_start_creates_admin_and_restart_skips_setup():
    with (
        Server(env={"GUNFIGHT_LOG_REQUESTS": "1"}, prepared=False) as server,
        server.create_client() as client,
    ):
        assert f"running at {server.url}/" in server.output
        setup_url, token = re.search(r"(http://\S+/setup/(\S+)/)", server.output).groups()
        assert sign_up(client, "ada", setup_url).status_code == 302
        assert server.stop() == 0
        assert "POST /setup/[secret]/" in server.output
        assert server.output.count(token.rpartition(":")[2]) == 1
        assert "Traceback" not in server.output

        server.start()
        assert "/setup/" not in server.output
        assert "Preparing" not in server.output
        assert client.get("/admin/").status_code == 200


def test_static_files_are_hashed_compressed_and_cached(server):
    with server.create_client() as client:
        page = client.get("/")
        assert page.headers["Content-Encoding"] == "gzip"
        stylesheet = re.search(r"/static/css/base\.\w{12}\.css", page.text)[0]
        for encoding in ("br", "gzip"):
            response = client.get(stylesheet, headers={"Accept-Encoding": encoding})
            assert response.headers["Content-Encoding"] == encoding
            assert "immutable" in response.headers["Cache-Control"]


@pytest.mark.parametrize(
    ("args", "expected_error"),
    [
        ([], "is already running at"),
        (["--workers", 2], "need PostgreSQL"),
        (["--port", 70000], "between 0 and"),
    ],
)
def test_invalid_invocation_prints_one_line(server, args, expected_error):
    result = server.run_command("serve", "--port", server.port, *args, check=False)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert expected_error in line


def test_port_in_use_is_reported(server):
    with closing(Server()) as other:
        [line] = other.run_command("serve", "--port", server.port, check=False).stderr.splitlines()
    assert f"Port {server.port} is already in use" in line


def test_lan_allows_only_local_hosts(server):
    lan_url_script = "from django.conf import settings; print(settings.LAN_URL)"
    assert server.run_python(lan_url_script) == "None"
    addresses = network.list_local_addresses()
    with Server("--lan") as lan, lan.create_client() as client:
        assert (f"http://{addresses[0]}:{lan.port}/" if addresses else "on no network") in lan.output
        for host in [*addresses, "localhost"]:
            assert client.get("/", headers={"Host": f"{host}:{lan.port}"}).status_code == 200
        assert client.get("/", headers={"Host": "rebound.example"}).status_code == 400


def test_https_public_url_enables_redirect_and_secure_cookies():
    proxy_headers = {"Host": "gunfight.example", "X-Forwarded-Proto": "https"}
    with Server(env={"GUNFIGHT_PUBLIC_URL": PUBLIC_URL}) as server, server.create_client() as client:
        assert (
            "no issues (0 silenced)" in server.run_command("check", "--deploy", "--fail-level=WARNING").stdout
        )
        assert f"{PUBLIC_URL}/setup/" in server.output
        assert client.get("/").headers["Location"] == f"{PUBLIC_URL}/"
        page = client.get("/", headers=proxy_headers)
        assert page.status_code == 200
        assert "Secure" in page.headers["Set-Cookie"]


def test_invalid_setting_prints_one_line():
    with closing(Server(env={"GUNFIGHT_PUBLIC_URL": "gunfight.example"})) as server:
        [line] = server.run_command("serve", "--port", server.port, check=False).stderr.splitlines()
    assert "must look like https://" in line


def test_workers_reconnect_after_database_restart(postgres):
    with (
        Server("--workers", "2", env={"DATABASE_URL": postgres.url}) as server,
        server.create_client() as client,
    ):
        assert sign_up(client, "ada").status_code == 302
        postgres.stop()
        assert client.get("/health/").status_code == 503
        assert "The database is unavailable" in client.get("/accounts/").text
        postgres.start()
        close_headers = {"Connection": "close"}
        assert {client.get("/accounts/", headers=close_headers).status_code for _ in range(30)} == {200}
        assert server.stop() == 0
