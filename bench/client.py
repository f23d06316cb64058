"""One kept-alive HTTP connection to a server on loopback."""

import json
import select
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from typing import IO, Any

from .results import Figures, WrongResult, expect

BLOCK_BYTES = 1 << 20
REPEATS = 15
JSON = "application/json"


class Client:
    def __init__(self, port: int, headers: dict[str, str] | None = None) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=3600, blocksize=BLOCK_BYTES)
        self._headers = headers or {}

    def open(self, path: str, body: Iterable[bytes] | bytes | None = None, kind: str = JSON) -> HTTPResponse:
        """Sends a GET, or a POST if there is a body."""
        idle = self._connection.sock
        if idle and select.select([idle], [], [], 0)[0]:
            self.close()  # The server has hung up since the last request.
        headers = self._headers if body is None else {**self._headers, "Content-Type": kind}
        try:
            self._connection.request("GET" if body is None else "POST", path, body, headers)
            return self._connection.getresponse()
        except OSError:
            self.close()
            raise

    def stream(self, path: str, body: Iterable[bytes] | bytes | None = None, kind: str = JSON) -> HTTPResponse:
        """As `open`, for a request that must succeed."""
        response = self.open(path, body, kind)
        if response.status not in (200, 201, 204):
            raise WrongResult(f"{path}: {response.status} {response.read()[:500]!r}")
        return response

    def send(self, path: str, value: object = None) -> bytes:
        return self.stream(path, None if value is None else json.dumps(value).encode()).read()

    def json(self, path: str, value: object = None) -> Any:
        return json.loads(self.send(path, value))

    def timed(self, path: str, value: object = None) -> tuple[bytes, float]:
        """The reply, and the milliseconds until its last byte."""
        began = time.perf_counter()
        reply = self.send(path, value)
        return reply, 1000 * (time.perf_counter() - began)

    def median(
        self, path: str, is_right: Callable[[bytes], object], value: object = None, repeats: int = REPEATS
    ) -> Figures:
        """Times a request after one warm-up. A slow one is repeated less, but at least three times."""
        times: list[float] = []
        while len(times) <= repeats and (len(times) <= 3 or sum(times) < 20_000):
            reply, milliseconds = self.timed(path, value)
            expect(is_right(reply), f"{path}: {reply[:500]!r}")
            times.append(milliseconds)
        return {"ms": statistics.median(times[1:])}

    def close(self) -> None:
        self._connection.close()


@dataclass
class Drained:
    size: int = 0
    lines: int = 0


def drain(stream: IO[bytes]) -> Drained:
    """Reads to the end, and keeps nothing."""
    drained = Drained()
    while block := stream.read(BLOCK_BYTES):
        drained.size += len(block)
        drained.lines += block.count(b"\n")
    return drained
