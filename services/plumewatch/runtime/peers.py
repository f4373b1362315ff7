"""A gRPC call from one service to another, made for the caller who is being answered."""

import grpc

from plumewatch.runtime.access import current_caller
from plumewatch.runtime.settings import Settings

_in_the_clear: dict[str, str] = {}


def listen_for_own_calls(server: grpc.Server, settings: Settings) -> None:
    """A certificate seldom names loopback, so with TLS a process calls itself on another port."""
    port = server.add_insecure_port("127.0.0.1:0")
    _in_the_clear[joined(settings.host, settings.grpc_port)] = joined("127.0.0.1", port)


def joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def channel_to(settings: Settings, address: str) -> grpc.Channel:
    """With no address, to this process. The services of a cluster all use TLS, or none does."""
    options = [("grpc.enable_http_proxy", 0)]
    if address and settings.tls_cert_file:
        trusted = settings.tls_ca_file.read_bytes() if settings.tls_ca_file else None
        return grpc.secure_channel(address, grpc.ssl_channel_credentials(trusted), options)
    own = joined(settings.host, settings.grpc_port)
    return grpc.insecure_channel(address or _in_the_clear.get(own, own), options)


def as_caller() -> tuple[tuple[str, str], ...]:
    """The call's metadata. The other service checks the same credential, so needs no key."""
    token = current_caller().token
    return (("authorization", f"Bearer {token}"),) if token else ()
