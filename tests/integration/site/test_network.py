import pytest
from django.core.exceptions import ImproperlyConfigured

from gunfight_site import network
from tests.support.interfaces import mock_interfaces


@pytest.mark.parametrize(
    ("addresses", "default_address", "expected"),
    [
        ({"bridge100": "192.168.64.1", "en0": "10.0.0.7"}, "10.0.0.7", ["10.0.0.7", "192.168.64.1"]),
        ({"unknown0": "192.168.0.1", "en0": "192.168.86.7"}, "192.168.86.7", ["192.168.86.7", "192.168.0.1"]),
        ({"bridge0": "10.0.0.7", "eth1": "192.168.1.2"}, "10.0.0.7", ["10.0.0.7", "192.168.1.2"]),
        ({"utun3": "10.8.0.2", "en0": "172.20.1.7"}, "10.8.0.2", ["172.20.1.7", "10.8.0.2"]),
        ({"bridge100": "192.168.64.1", "en0": "10.0.0.7"}, None, ["10.0.0.7", "192.168.64.1"]),
        ({"lo": "127.0.0.1", "eth0": "169.254.3.4"}, None, []),
    ],
)
def test_addresses_are_ranked_by_default_route(monkeypatch, addresses, default_address, expected):
    mock_interfaces(monkeypatch, addresses, default_address)
    assert network.list_local_addresses() == expected


def test_parse_origin_normalizes_url():
    assert network.parse_origin("https://Gunfight.example:8443/") == "https://gunfight.example:8443"
    assert network.parse_origin("") is None


@pytest.mark.parametrize(
    "url", ["gunfight.example", "ftp://gunfight.example", "https://club.example/gunfight"]
)
def test_parse_origin_rejects_invalid_url(url):
    with pytest.raises(ImproperlyConfigured, match="must look like"):
        network.parse_origin(url)
