"""Sends a request to an address that a team chose, and keeps it away from the server's own network."""

import asyncio
import ipaddress
import socket
from collections.abc import Collection

import aiohttp
from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver

from raiz.runtime.http_template import Outgoing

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


async def send(method: str, outgoing: Outgoing, allowed_hosts: Collection[str], most: int) -> tuple[int, str | None]:
    """The answer's status and its text, which is None past `most` bytes. It is sent once, and follows no redirect."""
    url = outgoing.url
    addresses = await vetted_addresses(url.raw_host or "", url.port or 0, allowed_hosts)
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(resolver=PinnedResolver(addresses))) as session:
        session._retry_connection = False  # aiohttp would send a GET, PUT or DELETE again on a dropped link.
        async with session.request(
            method, url, headers=outgoing.headers, json=outgoing.body, allow_redirects=False
        ) as reply:
            try:
                await reply.content.readexactly(most + 1)
            except asyncio.IncompleteReadError as whole:
                await reply.read()  # Nothing is left, but aiohttp names no encoding before this.
                return reply.status, whole.partial.decode(reply.get_encoding(), "replace")
            return reply.status, None
