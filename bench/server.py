"""A running `katachi serve`, and the people who use it."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from secrets import token_hex
from typing import Any
from urllib.parse import urlencode

from .client import Client
from .installation import Installation, command
from .processes import Service, free_port
from .results import WrongResult, expect

API = "/api/v1"
_SETTLED_BACKLOG = 512
_STALLED_SECONDS = 300


class Server:
    def __init__(self, katachi: Installation, service: Service) -> None:
        self.katachi = katachi
        self.service = service
        self.admin = f"admin-{token_hex(4)}"

    @cached_property
    def token(self) -> dict[str, str]:
        """The header of an admin's token."""
        self.katachi.json("user", "add", self.admin, "--role", "admin")
        created, _ = self.katachi.json("token", "create", self.admin)
        return {"Authorization": f"Bearer {created['token']}"}

    @cached_property
    def api(self) -> Client:
        return Client(self.service.port, self.token)

    def sign_in(self, role: str) -> dict[str, str]:
        """Adds a person, and gives the header of their session."""
        invitation = self.api.json(f"{API}/users", {"name": f"{role}-{token_hex(4)}", "role": role})
        password = token_hex(16)
        form = {"code": invitation["path"].partition("code=")[2], "name": "", "password": password, "again": password}
        with closing(Client(self.service.port)) as client:
            reply = client.open("/session/welcome", urlencode(form).encode(), "application/x-www-form-urlencoded")
            cookie = reply.getheader("Set-Cookie", "")
        expect(cookie, f"no session: {reply.status} {reply.getheader('Location')}")
        return {"Cookie": cookie.partition(";")[0]}

    def upload(self, chunks: Iterable[bytes]) -> Any:
        """Imports JSON Lines on a connection of its own, and gives the report."""
        with closing(Client(self.service.port, self.token)) as client:
            path = f"{API}/articles/import?name=archive.jsonl"
            return json.load(client.stream(path, chunks, "application/octet-stream"))

    def wait_for_search_index(self) -> None:
        backlog, moved = self._search_backlog(), time.perf_counter()
        pause = 0.1
        while backlog >= _SETTLED_BACKLOG:
            time.sleep(pause)
            done = backlog - self._search_backlog()
            waited = time.perf_counter() - moved
            expect(done or waited < _STALLED_SECONDS, f"indexing is stuck with {backlog} texts to go")
            if done:
                backlog, moved = backlog - done, time.perf_counter()
                # A scrape costs the server time too, so the next is halfway to the expected end.
                pause = min(max(backlog * waited / done / 2, 0.1), 30)

    def _search_backlog(self) -> int:
        gauge = re.search(rb"^katachi_search_backlog (\S+)", self.api.send("/metrics"), re.MULTILINE)
        if not gauge:
            raise WrongResult("/metrics has no katachi_search_backlog")
        return int(float(gauge[1]))


@contextmanager
def serving(katachi: Installation) -> Iterator[Server]:
    port = free_port()
    with katachi.service("server", command("serve", "--listen", f"127.0.0.1:{port}"), port, "/healthz") as service:
        yield Server(katachi, service)
