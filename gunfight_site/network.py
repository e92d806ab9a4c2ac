"""This machine's host names and addresses, found without network traffic."""

import socket
import time
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from combat.web.interfaces import list_interfaces, rank_interfaces

LOCAL_DOMAIN_SUFFIXES = ("", ".local", ".lan", ".home", ".home.arpa", ".fritz.box")


class AllowedHosts(list[str]):
    """A value for `ALLOWED_HOSTS`: its items, followed by the addresses that this machine has now."""

    def __iter__(self) -> Iterator[str]:
        yield from super().__iter__()
        yield from _get_cached_addresses(int(time.monotonic()))


@lru_cache(maxsize=1)
def _get_cached_addresses(second: int) -> list[str]:
    """`second` is the cache key, so the interfaces are read at most once per second."""
    return [interface.address for interface in list_interfaces()]


def list_local_addresses() -> list[str]:
    """Return this machine's IPv4 addresses, the most likely to be reachable on the LAN first."""
    return [interface.address for interface in rank_interfaces()]


def list_own_hosts() -> list[str]:
    """Return this machine's host names. A wildcard in `ALLOWED_HOSTS` would allow DNS rebinding."""
    name = socket.gethostname().split(".")[0]
    return [".localhost", "127.0.0.1", "[::1]", *(name + suffix for suffix in LOCAL_DOMAIN_SUFFIXES)]


def parse_origin(url: str) -> str | None:
    """Return `url` as `scheme://host[:port]`, or None if it is empty."""
    if not url:
        return None
    parts = urlsplit(url.lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise ImproperlyConfigured(f"{url!r} must look like https://gunfight.example.org, with no path.")
    return f"{parts.scheme}://{parts.netloc}"
