"""This machine's network interfaces. Nothing here sends a packet, and the settings import it."""

import socket
from dataclasses import dataclass
from ipaddress import IPv4Address

import ifaddr

TUNNEL_NAMES = ("tun", "wg", "wireguard", "ppp", "ipsec", "tailscale", "vpn")
VIRTUAL_NAMES = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "virtual")
# Reserved for documentation by RFC 5737, so only the default route matches it.
UNASSIGNED_ADDRESS = "203.0.113.1"


@dataclass(frozen=True, slots=True)
class Interface:
    name: str
    address: str


def list_interfaces() -> list[Interface]:
    """Return one item per IPv4 address that is neither loopback nor link-local."""
    return [
        Interface(adapter.nice_name, ip.ip)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str) and not (IPv4Address(ip.ip).is_loopback or IPv4Address(ip.ip).is_link_local)
    ]


def rank_interfaces() -> list[Interface]:
    """Return the interfaces, the default route's first. A VPN is last even if it has the default route."""
    default_address = get_default_route_address()

    def get_sort_key(interface: Interface) -> tuple[bool | str, ...]:
        name, address = interface.name.lower(), interface.address
        return (
            any(substring in name for substring in TUNNEL_NAMES),
            address != default_address,
            any(substring in name for substring in VIRTUAL_NAMES),
            not address.startswith("192.168."),
            not IPv4Address(address).is_private,
            address,
        )

    return sorted(list_interfaces(), key=get_sort_key)


def get_default_route_address() -> str | None:
    """Return the source address of the default route, or None if there is no default route."""
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp_socket:
            udp_socket.connect((UNASSIGNED_ADDRESS, 9))  # For UDP, this only reads the routing table.
            return str(udp_socket.getsockname()[0])
    except OSError:
        return None
