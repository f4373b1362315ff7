"""The media store on S3. The endpoint and credentials come from the usual AWS_* variables."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

import obstore.store
from obstore.exceptions import BaseError

from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.store import Stored, check_key


class S3Store:
    def __init__(self, url: str) -> None:
        self._url = url
        self._bucket = obstore.store.S3Store.from_url(
            url.rstrip("/"),
            # Plain HTTP is used only if the endpoint's own URL asks for it.
            client_options={"allow_http": True, "timeout": "20s"},
            # The caller retries for as long as it takes, and must hear of an outage soon.
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
        )

    def put(self, key: str, data: bytes) -> None:
        with self._server(missing_is_fault=True):
            self._bucket.put(check_key(key), data, use_multipart=False)

    def get(self, key: str) -> bytes:
        with self._server():
            return bytes(self._bucket.get(check_key(key)).bytes())

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError), self._server():
            self._bucket.delete(check_key(key))

    def list(self, folder: str = "") -> Iterator[Stored]:
        with self._server(missing_is_fault=True):
            for page in self._bucket.list(folder or None, chunk_size=1000):
                for item in page:
                    yield Stored(item["path"], item["size"], item["last_modified"].timestamp())

    def shortfall(self) -> float:
        return -math.inf  # S3 does not tell

    @contextmanager
    def _server(self, missing_is_fault: bool = False) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            if missing_is_fault:
                raise Unavailable(f"{self._url}: no such bucket") from None
            raise
        except BaseError as error:
            # What follows the first line is a debugging dump.
            raise Unavailable(f"{self._url}: {str(error).splitlines()[0]}") from None
