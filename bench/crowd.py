"""Editors and progress streams. They share one thread, to leave the cores to the server."""

import asyncio
import json
import random
import time
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from .archive import marker
from .installation import TASK
from .server import API

_GLANCE_CHANCE = 0.2
_SECONDS_BETWEEN_SEARCHES = 5
_PATIENCE_SECONDS = 120
_BROKEN = (OSError, EOFError, asyncio.TimeoutError)


@dataclass(frozen=True)
class Request:
    kind: str
    began: float
    ended: float


class Crowd:
    def __init__(self, port: int, articles: int) -> None:
        self.requests: list[Request] = []
        self.errors: Counter[str] = Counter()
        self.leaving = False
        self._port, self._articles = port, articles

    async def edit(self, session: dict[str, str], seed: int) -> None:
        """Claims, reads and approves, and now and then looks at something else."""
        chance = random.Random(seed)
        connection = Connection(self._port, session)
        await asyncio.sleep(chance.random())
        while not self.leaving:
            claimed = await self._ask(connection, "claim", "/queue/claim", {"count": 1, "filter": {"task": TASK}})
            await asyncio.sleep(chance.uniform(0.5, 1.5))
            if claimed and claimed["cards"]:
                path = f"/outputs/{claimed['cards'][0]['output']['id']}/decisions"
                await self._ask(connection, "decide", path, {"action": {"kind": "approve"}})
            elif claimed:
                self.errors["claim: empty queue"] += 1
            if chance.random() < _GLANCE_CHANCE:
                glances = [("list", "/articles"), ("list", "/outputs"), ("overview", "/overview")]
                await self._ask(connection, *chance.choice(glances))
        connection.close()

    async def search(self, session: dict[str, str]) -> None:
        """Looks for one article after another, and so reads all that an import has left unindexed."""
        chance = random.Random(0)
        connection = Connection(self._port, session)
        while not self.leaving:
            await self._ask(connection, "search", f"/articles?q={marker(chance.randrange(self._articles))}")
            await asyncio.sleep(_SECONDS_BETWEEN_SEARCHES)
        connection.close()

    async def follow(self, session: dict[str, str], run: int) -> None:
        """Holds a run's progress stream, which must last until the run has finished."""
        connection = Connection(self._port, session)
        try:
            status, chunks = await connection.open(f"{API}/runs/{run}/events")
            finished = False
            async for chunk in chunks:
                finished |= b'"state":"finished"' in chunk
            if not finished:
                self.errors[f"stream: {status}, ended early"] += 1
        except _BROKEN as error:
            self.errors[f"stream: {type(error).__name__}"] += 1
        finally:
            connection.close()

    async def _ask(self, connection: "Connection", kind: str, path: str, value: object = None) -> Any:
        began = time.perf_counter()
        try:
            status, body = await asyncio.wait_for(connection.send(API + path, value), _PATIENCE_SECONDS)
        except _BROKEN as error:
            connection.close()
            self.errors[f"{kind}: {type(error).__name__}"] += 1
            return None
        finally:
            self.requests.append(Request(kind, began, time.perf_counter()))
        reply = json.loads(body)
        if status < 300:
            return reply
        self.errors[f"{kind}: {status} {reply['error']['code']}"] += 1
        return None


class Connection:
    """As much of HTTP/1.1 as Katachi's replies need, since asyncio has no client."""

    def __init__(self, port: int, headers: dict[str, str]) -> None:
        self._port = port
        self._headers = {"Host": f"127.0.0.1:{port}", "Content-Type": "application/json", **headers}
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, path: str, value: object) -> tuple[int, bytes]:
        status, chunks = await self.open(path, b"" if value is None else json.dumps(value).encode())
        return status, b"".join([chunk async for chunk in chunks])

    async def open(self, path: str, body: bytes = b"") -> tuple[int, AsyncIterator[bytes]]:
        self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        headers = "".join(f"{name}: {value}\r\n" for name, value in self._headers.items())
        head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\n{headers}Content-Length: {len(body)}\r\n\r\n"
        writer.write(head.encode() + body)
        reply = (await reader.readuntil(b"\r\n\r\n")).lower()
        return int(reply.split()[1]), _body(reader, reply)

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None


async def _body(reader: asyncio.StreamReader, head: bytes) -> AsyncIterator[bytes]:
    if length := head.partition(b"\r\ncontent-length:")[2]:
        yield await reader.readexactly(int(length.split()[0]))
        return
    while size := int(await reader.readuntil(b"\r\n"), 16):
        yield (await reader.readexactly(size + 2))[:-2]
    await reader.readexactly(2)
