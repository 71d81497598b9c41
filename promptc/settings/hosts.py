"""Compare the hosts of endpoints."""

import re
from collections.abc import Iterable

from promptc.errors import InputError

# URL parsers disagree about backslashes, blanks and escapes in the authority, so an address with one has no host.
_URL = re.compile(
    r"(?P<scheme>https?)://(?:[^/?#\\\s@]*@)?(?P<name>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_PORTS = {"http": 80, "https": 443}


def site_of(url: str) -> tuple[str, str, int] | None:
    """The scheme, host name and port, or None for anything but a plain HTTP address."""
    parts = _URL.fullmatch(url)
    if parts is None:
        return None
    scheme = parts["scheme"].lower()
    return scheme, parts["name"].lower(), int(parts["port"] or _PORTS[scheme])


def same_site(url: str, other: str) -> bool:
    site = site_of(url)
    return site is not None and site == site_of(other)


def host_of(url: str) -> str:
    """The host as `promptc trust` takes it: with the port, unless that is the usual one."""
    site = site_of(url)
    if site is None:
        raise InputError("the endpoint is not an HTTP address", hint="write it like https://example.com/v1")
    scheme, name, port = site
    return name if port == _PORTS[scheme] else f"{name}:{port}"


def is_listed(url: str, hosts: Iterable[str]) -> bool:
    """Whether `hosts` holds the address's `name:port`, or its bare name, which stands for every port."""
    site = site_of(url)
    return site is not None and any(host.lower() in (site[1], f"{site[1]}:{site[2]}") for host in hosts)
