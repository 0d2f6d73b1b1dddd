"""Which network addresses a page may be fetched from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Some releases of Python call these global. The second is Azure's host service.
_NOT_PUBLIC = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))
_HOST_NAME = re.compile(r"(?=.*[a-z])[\w.-]+")


class AddressRule:
    """Permits public addresses, and the hosts and networks that the operator allows."""

    def __init__(self, allow_private: bool | Sequence[str] = False) -> None:
        self._allows_all = allow_private is True
        entries = [] if isinstance(allow_private, bool) else [e.lower() for e in allow_private]
        self._hosts = {entry.rstrip(".") for entry in entries if _HOST_NAME.fullmatch(entry)}
        self._networks = [
            ip_network(entry, strict=False) for entry in entries if not _HOST_NAME.fullmatch(entry)
        ]

    def permits(self, host: str, resolved: str) -> bool:
        address = _unwrapped(ip_address(resolved))
        return (
            self._allows_all
            or _is_public(address)
            or host.lower().rstrip(".") in self._hosts
            or any(address in network for network in self._networks)
        )


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one leads to, where it is only a wrapper."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_UNICAST and address.is_global and not address.teredo
    is_special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not is_special
