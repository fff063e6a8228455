"""The address at which a browser finds the console."""

import re
from typing import Annotated

from pydantic import AfterValidator

from venire.transport.addresses import split_address

_ORIGIN = re.compile(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


def origin_of(url: str) -> str:
    """As a browser spells it in the Origin header."""
    if not (match := _ORIGIN.fullmatch(url.strip().lower())):
        raise ValueError("must be like https://venire.example.com: a scheme and a host, with no path")
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")


def local_url(listen: str) -> str:
    host, port = split_address(listen)
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


PublicUrl = Annotated[str, AfterValidator(origin_of)]
