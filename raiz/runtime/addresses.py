"""Keeps integrations away from the server's own network."""

import ipaddress
import socket
from collections.abc import Collection

from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver

NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddress(OSError):
    pass


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or translated or parsed
    return parsed.is_global and not parsed.is_multicast


async def vetted_addresses(host: str, port: int, allowed_hosts: Collection[str]) -> list[ResolveResult]:
    addresses = await ThreadedResolver().resolve(host, port, socket.AF_UNSPEC)
    if host not in allowed_hosts and not all(is_public(address["host"]) for address in addresses):
        raise PrivateAddress
    return addresses


class PinnedResolver(ThreadedResolver):
    """Connects to the addresses that were vetted, so that a second lookup cannot swap in another."""

    def __init__(self, addresses: list[ResolveResult]) -> None:
        super().__init__()
        self._addresses = addresses

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return self._addresses
