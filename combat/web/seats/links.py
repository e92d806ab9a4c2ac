"""Absolute invitation URLs, on an origin that other devices can reach, and their QR codes."""

from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from combat.web.interfaces import rank_interfaces

ADDRESS_COOKIE = "invitation_address"


@dataclass(frozen=True, slots=True)
class Link:
    origin: str
    path: str

    def __str__(self) -> str:
        return self.origin + self.path

    @property
    def qr_code(self) -> SafeString:
        return _render_qr_code(str(self))


def build_link(request: HttpRequest, url_name: str, token: str) -> Link:
    return Link(get_shared_address(request) or _get_request_origin(request), reverse(url_name, args=[token]))


def get_shared_address(request: HttpRequest) -> str | None:
    """Return the origin for invitation links, or None if the server is reachable only on loopback."""
    addresses, selected = get_address_choices(request), request.COOKIES.get(ADDRESS_COOKIE)
    return selected if selected in addresses else next(iter(addresses), None)


def get_address_choices(request: HttpRequest) -> dict[str, str]:
    """Return the origins at which a phone may reach this server now, the default first, with labels."""
    if settings.PUBLIC_URL:
        return {settings.PUBLIC_URL: "public address"}
    choices = {}
    if not _is_loopback(request.get_host()):
        choices[_get_request_origin(request)] = "this page"
    if settings.LAN_URL:
        choices[settings.LAN_URL] = "configured"
    if settings.LAN_PORT:
        for interface in rank_interfaces():
            choices[f"http://{interface.address}:{settings.LAN_PORT}"] = interface.name
    return choices


def _get_request_origin(request: HttpRequest) -> str:
    return f"{request.scheme}://{request.get_host()}"


def _is_loopback(host: str) -> bool:
    name, _port = split_domain_port(host)
    try:
        return ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return name.rpartition(".")[2] == "localhost"


@lru_cache(maxsize=256)
def _render_qr_code(url: str) -> SafeString:
    import segno  # imported lazily, because it is slow to import

    # Black on white in either theme: many cameras cannot read an inverted code.
    return mark_safe(segno.make_qr(url, error="m").svg_inline(omitsize=True, light="#fff"))
