"""Where the server listens, and which names it answers to."""

import errno
import os
import re
import socket
from collections.abc import Collection
from ipaddress import ip_address

from dbt_fallout.domain.errors import FalloutError

_HOST_AND_PORT = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d*)?")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int) -> socket.socket:
    """Binds before the project is read, so that a busy port is reported at once."""
    address = "127.0.0.1" if host.lower() == "localhost" else host.strip("[]")
    if not is_loopback(address):
        raise FalloutError(
            f"--host {host} is not a loopback address, and the server has no login.",
            "To share it, publish `view --site`, or put a proxy in front and use --allow-host.",
        )
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server((address, port), family=family)
    except OSError as error:
        cause = f"Cannot listen on {host} port {port}: {os.strerror(error.errno or 0)}."
        if error.errno == errno.EADDRINUSE:
            cause = f"Port {port} is already in use."
        raise FalloutError(cause, "Choose another with --port; 0 picks a free one.") from error


def origin(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def base_path(text: str) -> str:
    """Empty, or with one slash before it and none after."""
    parts = [part for part in text.split("/") if part]
    if not all(re.fullmatch(r"[A-Za-z0-9_~.-]+", part) and part.strip(".") for part in parts):
        raise FalloutError(f"--base-path {text} is not a plain path.", "Write it like /lineage.")
    return "".join(f"/{part}" for part in parts)


def answers_to(host_header: str, allowed: Collection[str]) -> bool:
    """Any other name could be a web site's own, pointed at this machine to read the project."""
    name = _name(host_header)
    return name is not None and (is_loopback(name) or name in map(_name, allowed))


def _name(host: str) -> str | None:
    found = _HOST_AND_PORT.fullmatch(host.lower())
    return (found["v6"] or found["name"]) if found else None
