import ifaddr

from combat.web import interfaces
from gunfight_site import network


def mock_interfaces(monkeypatch, addresses, default_address):
    """Replace this machine's interfaces with `addresses`, a dict of IPv4 addresses by interface name."""
    adapters = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)]) for name, ip in addresses.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setattr(interfaces, "get_default_route_address", lambda: default_address)
    network._get_cached_addresses.cache_clear()
