"""Addresses to listen on and to call."""

import ipaddress
import socket
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

UNIX = "unix:"


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isascii() and port.isdigit() and 0 < int(port) < 65536) or set(host) & set("/ "):
        raise ValueError(f"{address!r} is not HOST:PORT")
    return host.strip("[]"), int(port)


def bind_problem(address: str) -> str | None:
    """Why nothing could listen here. gRPC itself does not say, and would take over a live Unix socket."""
    if address.startswith(UNIX):
        with socket.socket(socket.AF_UNIX) as probe:
            return None if probe.connect_ex(address.removeprefix(UNIX)) else "Address already in use"
    host, port = split_address(address)
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        return str(error.strerror).partition(" (while")[0]
    return None


def _host_and_port(address: str) -> str:
    split_address(address)
    return address


def split_addresses(addresses: str) -> list[str]:
    return [_host_and_port(address.strip()) for address in addresses.strip(" ,").split(",")]


def _joined(given: object) -> object:
    return ",".join(map(str, given)) if isinstance(given, list) else given


def _local(address: str) -> str:
    if address.startswith(UNIX):
        return address
    host, _ = split_address(address)
    try:
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return address
    except ValueError:
        pass
    raise ValueError("must be a loopback address or unix:PATH, since the local port has no TLS")


Address = Annotated[str, AfterValidator(_host_and_port)]
# One or more, with commas between them or as a list.
Addresses = Annotated[
    str, BeforeValidator(_joined), AfterValidator(lambda all_: ",".join(split_addresses(all_)))
]
LocalAddress = Annotated[str, AfterValidator(_local)]
