import pytest

from gunfight_site import network
from tests.support.clients import find_in_response
from tests.support.interfaces import mock_interfaces

WIFI_ADDRESS, BRIDGE_ADDRESS, NEW_ADDRESS = "10.0.0.7", "192.168.64.1", "10.0.5.9"


@pytest.fixture(autouse=True)
def configure_lan(settings, monkeypatch, gm_client):
    settings.LAN_PORT, settings.ALLOWED_HOSTS = 8000, network.AllowedHosts(network.list_own_hosts())
    gm_client.defaults["HTTP_HOST"] = "127.0.0.1:8000"
    mock_interfaces(monkeypatch, {"bridge100": BRIDGE_ADDRESS, "en0": WIFI_ADDRESS}, WIFI_ADDRESS)


@pytest.fixture
def invite_url(campaign):
    return f"/campaigns/{campaign.pk}/invite/"


def get_link_address(client, invite_url):
    return find_in_response(r'id="join-link" value="http://([\d.]+):8000/join/', client.get(invite_url))


def test_a_selected_address_is_used_while_it_exists(gm_client, invite_url, monkeypatch):
    assert get_link_address(gm_client, invite_url) == WIFI_ADDRESS
    gm_client.post(f"{invite_url}address/", {"address": f"http://{BRIDGE_ADDRESS}:8000"})
    assert get_link_address(gm_client, invite_url) == BRIDGE_ADDRESS
    mock_interfaces(monkeypatch, {"en0": WIFI_ADDRESS}, WIFI_ADDRESS)
    assert get_link_address(gm_client, invite_url) == WIFI_ADDRESS


def test_an_unknown_address_is_rejected(gm_client, invite_url):
    response = gm_client.post(f"{invite_url}address/", {"address": "http://other.example"}, follow=True)
    assert "does not have the address" in response.text
    assert get_link_address(gm_client, invite_url) == WIFI_ADDRESS


def test_links_and_allowed_hosts_follow_an_address_change(gm_client, client, invite_url, monkeypatch):
    def get_status(host):
        return client.get("/", headers={"Host": f"{host}:8000"}).status_code

    poll_url = find_in_response(r'hx-get="([^"]+)"', gm_client.get(invite_url))
    assert gm_client.get(poll_url).status_code == 204
    assert (get_status(WIFI_ADDRESS), get_status(NEW_ADDRESS)) == (200, 400)
    mock_interfaces(monkeypatch, {"en0": NEW_ADDRESS}, NEW_ADDRESS)
    assert gm_client.get(poll_url).headers["HX-Refresh"] == "true"
    assert get_link_address(gm_client, invite_url) == NEW_ADDRESS
    assert (get_status(WIFI_ADDRESS), get_status(NEW_ADDRESS), get_status("other.example")) == (400, 200, 400)


def test_the_page_reports_a_missing_network(gm_client, invite_url, monkeypatch):
    mock_interfaces(monkeypatch, {}, None)
    assert "This computer is on no network" in gm_client.get(invite_url).text
