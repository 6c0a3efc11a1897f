"""The HTTP server. It requires an API key unless it listens on a loopback address."""

import errno
import secrets
import socket
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote

import uvicorn

from phrasewright.errors import InputError, check_range
from phrasewright.server.access import AccessPolicy
from phrasewright.server.app import create_app
from phrasewright.workbench.engine_registry import EngineRegistry, get_default_home
from phrasewright.workbench.limits import MAX_HEADER_BYTES

DEFAULT_PORT = 8765

_SHUTDOWN_TIMEOUT_SECONDS = 5
_KEEP_ALIVE_SECONDS = 75  # exceeds clients' idle timeouts, so no connection closes during a request


class Server:
    """A server whose constructor binds the port and opens `engines`."""

    def __init__(
        self,
        engines: Iterable[str | Path] = (),
        *,
        host: str = "127.0.0.1",
        port: int | None = None,
        key: str | None = None,
        home: Path | None = None,
        threads: int | None = None,
    ) -> None:
        directories = [Path(engine) for engine in engines]
        self._socket = _create_listener(host, port)
        self.key = resolve_key(self._socket.getsockname()[0], key)
        try:
            self.registry = EngineRegistry(
                directories, home or select_default_home(directories, self.key), threads
            )
        except BaseException:
            self._socket.close()
            raise
        config = uvicorn.Config(
            create_app(self.registry, AccessPolicy(self.key)),
            http="h11",
            ws="none",
            lifespan="off",
            access_log=False,  # URLs contain segment text and keys
            log_level="warning",
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
            h11_max_incomplete_event_size=MAX_HEADER_BYTES,
        )
        self._server = _Uvicorn(config, self.registry)
        self.address = _format_url(*self._socket.getsockname()[:2])

    @property
    def page_url(self) -> str:
        """Return the workbench's URL for a browser, including any key."""
        return f"{self.address}/?key={quote(self.key, safe='')}" if self.key else f"{self.address}/"

    def run(self) -> None:
        """Handle requests until `stop` is called or Ctrl+C is pressed."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return. This may be called from any thread."""
        self._server.should_exit = True


class _Uvicorn(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, registry: EngineRegistry) -> None:
        super().__init__(config)
        self._registry = registry

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Close `sockets` and the registry, before uvicorn re-raises a signal that may end the process."""
        await super().shutdown(sockets)
        self._registry.close()


def resolve_key(address: str, key: str | None) -> str | None:
    """Return `key` if it is set, or else None for a loopback `address` and a random key for any other."""
    return key or (None if ip_address(address).is_loopback else secrets.token_urlsafe(24))


def select_default_home(engines: list[Path], key: str | None) -> Path | None:
    """Return the default home directory, or None if both `engines` and `key` are set.

    Sharing specific engines under a key must not expose the user's other engines.
    """
    return None if engines and key else get_default_home()


def _create_listener(host: str, port: int | None) -> socket.socket:
    """Return a socket on `host` and `port`. If `port` is None, use the first free from `DEFAULT_PORT`."""
    check_range("The port", port or 0, 0, 65_535)
    ports = range(DEFAULT_PORT, DEFAULT_PORT + 20) if port is None else [port]
    for number in ports:
        try:
            candidates = socket.getaddrinfo(host, number, type=socket.SOCK_STREAM)
            family, _, _, _, address = min(candidates, key=lambda candidate: candidate[0] != socket.AF_INET)
            listener = socket.create_server(address, family=family, backlog=1024)
        except (OSError, UnicodeError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                continue
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"Cannot listen on {host}, port {number}: {reason}. Check --host and --port."
            ) from error
        # Otherwise Nagle's algorithm delays each response body by 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    raise InputError(f"Port {ports[0]} is in use. Stop the program that has it, or give another --port.")


def _format_url(host: str, port: int) -> str:
    name = socket.gethostname() if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"
