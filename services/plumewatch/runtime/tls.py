"""The certificate of both ports. A renewed one is taken up without a restart."""

import ssl
from pathlib import Path
from threading import Event
from typing import Self

import grpc

from plumewatch.errors import InputError
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.settings import Settings, variable


class Certificate:
    def __init__(self, cert_file: Path, key_file: Path) -> None:
        self._files = cert_file, key_file
        self._pems = b"", b""
        self.for_http = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._load()

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        if settings.tls_cert_file and settings.tls_key_file:
            return cls(settings.tls_cert_file, settings.tls_key_file)
        if settings.tls_cert_file or settings.tls_key_file:
            raise InputError(
                f"TLS needs {variable('tls_cert_file')} and {variable('tls_key_file')}"
            )
        return None

    def renew(self, _: Event) -> None:
        """While the files are not a pair, as in the middle of a renewal, the last pair stays."""
        try:
            self._load()
        except InputError as error:
            raise Unavailable(str(error)) from None

    def _load(self) -> None:
        cert_file, key_file = self._files
        try:
            pems = key_file.read_bytes(), cert_file.read_bytes()
            if pems != self._pems:
                # A failure spoils a context, so a spare one goes first.
                for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self.for_http):
                    context.load_cert_chain(cert_file, key_file, password="")
                self._pems = pems
        except OSError as error:
            raise InputError(
                f"{cert_file} and {key_file} must be a PEM certificate and its unencrypted key: "
                f"{error.strerror}"
            ) from None

    def for_grpc(self) -> grpc.ServerCredentials:
        def current() -> grpc.ServerCertificateConfiguration:
            return grpc.ssl_server_certificate_configuration([self._pems])

        return grpc.dynamic_ssl_server_credentials(current(), current)
