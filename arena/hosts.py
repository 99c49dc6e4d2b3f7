"""Telling this machine's own addresses from those that a network carries."""

import ipaddress


def is_loopback(host: str) -> bool:
    """Whether a host can be reached only from the machine itself. No name is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
