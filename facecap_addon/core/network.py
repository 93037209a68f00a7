"""This computer's addresses, found by listing its interfaces and never by connecting anywhere."""

from ipaddress import IPv4Address

ALL_INTERFACES = "0.0.0.0"
LOOPBACK = "127.0.0.1"


def local_addresses(bound_to: str = ALL_INTERFACES) -> list[str]:
    """Where another device can reach a socket that is bound to `bound_to`."""
    if bound_to != ALL_INTERFACES:
        return [bound_to]
    import ifaddr

    found = [IPv4Address(entry.ip) for adapter in ifaddr.get_adapters() for entry in adapter.ips if entry.is_IPv4]
    return [str(address) for address in found if not address.is_loopback and not address.is_link_local] or [LOOPBACK]
