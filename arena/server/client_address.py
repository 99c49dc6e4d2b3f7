"""Which address a request comes from, and which addresses share a limit."""

from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Network = IPv4Network | IPv6Network

_IPV6_PREFIX = 64  # one subscriber usually has all of a /64


def client_address(peer: str, forwarded_for: str, proxy: Network | None) -> str:
    """The address of the client behind a connection from `peer`, given the request's X-Forwarded-For.

    The header is believed only if `peer` is the proxy. Even then only its last entry counts, which the proxy wrote.
    The client may have written the other entries.
    """
    address = _parse(peer)
    if address and proxy and address in proxy:
        last_entry = forwarded_for.rpartition(",")[2].strip()
        address = _parse(_without_port(last_entry)) or address
    return str(address or peer)


def address_group(address: str) -> str:
    """What a limit by address counts against: an IPv4 address, or the first address of an IPv6 /64."""
    parsed = _parse(address)
    if isinstance(parsed, IPv6Address):
        return str(IPv6Network((int(parsed), _IPV6_PREFIX), strict=False).network_address)
    return str(parsed or address)


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    # As IPv6, all IPv4 addresses would be in one /64.
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped
    return address


def _without_port(entry: str) -> str:
    """The address in "192.0.2.1:443" or "[2001:db8::1]:443", which some proxies write."""
    if entry.startswith("["):
        return entry[1:].partition("]")[0]
    return entry.partition(":")[0] if entry.count(":") == 1 else entry
