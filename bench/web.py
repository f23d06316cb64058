"""The API and the server-rendered pages, one request at a time."""

import json
import statistics
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from .archive import SOUGHT, TAG, TAGGED_ONE_IN, Archive, marker
from .client import REPEATS, Client, drain
from .commands import Run
from .installation import TASK
from .results import Recorder, expect
from .server import API, Server

_PAGE_ROWS = 50
_MOST_ROWS = 500
_DEPTH = 0.9


def measure(server: Server, archive: Archive, run: Run, record: Recorder) -> None:
    tour = Tour(server, archive, run, record)
    parts = (tour.indexing, tour.articles, tour.searches, tour.runs, tour.review, tour.outputs, tour.bulk, tour.rest)
    for part in parts:
        with record.guard(f"server {part.__name__}"):
            part()
    record.save("server peak", server.service.peak())


class Tour:
    def __init__(self, server: Server, archive: Archive, run: Run, record: Recorder) -> None:
        self.server, self.archive, self.run, self.record = server, archive, run, record
        self.api = server.api
        self.pages = Client(server.service.port, server.sign_in("admin"))
        self.run_path = f"/runs/{run.id}"

    def indexing(self) -> None:
        service = self.server.service
        with self.record.step("search indexing") as indexing, service.timing(indexing):
            with self.record.step("api unindexed search") as figures:
                reply, figures["ms"] = self.api.timed(f"{API}/articles?q={SOUGHT}")
                expect(len(json.loads(reply)["items"]) == 1, reply)
            self.server.wait_for_search_index()

    def articles(self) -> None:
        size = self.archive.size
        self._api("overview", "/overview", lambda reply: reply["articles"] == size)
        self._page("overview", "/", f"{size:,}")
        for part, field in (("trends", "spend"), ("waiting", "lanes")):
            self._api(f"overview, {part}", f"/overview/{part}", _has(field))
        self._api("article", "/articles/a42", _has("outputs"))
        self._page("article", "/articles/a42", marker(42))

        self._list("list articles", "/articles", {}, _PAGE_ROWS)
        self._list("list articles, by language", "/articles", {"lang": self.archive.corpus.articles[0]["lang"]})
        self._list("list articles, by absent language", "/articles", {"lang": "fi"}, 0)
        self._list("list articles, by tag", "/articles", {"tag": TAG}, min(_PAGE_ROWS, -(-size // TAGGED_ONE_IN)))
        self._list("list articles, by absent tag", "/articles", {"tag": "absent"}, 0)
        self._list("list articles, deep", "/articles", self._deep("/articles", size))

    def searches(self) -> None:
        self._list("search, title marker", "/articles", {"q": SOUGHT}, 1)
        self._list("search, absent word", "/articles", {"q": "zyxqwvut"}, 0)
        patterns = {"two kanji": "暗号", "Japanese phrase": "[ぁ-んァ-ヶ一-龠]{20}", "common word": r"\bthe\b"}
        for name, pattern in patterns.items():
            with self.record.guard(f"api search, {name}"):
                text = self.archive.find(pattern)
                expect(text, f"no article matches {pattern}")
                self._list(f"search, {name}", "/articles", {"q": text})

    def runs(self) -> None:
        self._api("list runs", "/runs", _has("items"))
        self._page("list runs", "/runs", f'href="{self.run_path}"')
        self._api("run", self.run_path, lambda reply: reply["usable"] == self.run.items)
        self._api("sign-off", f"{self.run_path}/sign-off", lambda reply: reply["ready"] + reply["held"])
        items = f"{self.run_path}/items"
        self._list("list items", items, {}, _PAGE_ROWS, self.run_path)
        self._list("list items, usable", items, {"state": "usable"}, _PAGE_ROWS, self.run_path)
        self._list("list items, failed", items, {"state": "failed"}, 0, self.run_path)
        self._list("list items, deep", items, self._deep(items, self.run.items), None, self.run_path)

    def review(self) -> None:
        self._api("queue", "/queue", lambda lanes: sum(lane["outputs"] for lane in lanes))
        self._page("queue", "/review", "<main")
        claims, decisions = [], []
        for _ in range(REPEATS + 1):
            reply, milliseconds = self.api.timed(f"{API}/queue/claim", {"count": 1})
            claims.append(milliseconds)
            (card,) = json.loads(reply)["cards"]
            path = f"{API}/outputs/{card['output']['id']}/decisions"
            reply, milliseconds = self.api.timed(path, {"action": {"kind": "approve"}})
            decisions.append(milliseconds)
            expect(json.loads(reply)["kind"] == "approve", reply)
        self.record.save("api claim", {"ms": statistics.median(claims[1:])})
        self.record.save("api decide", {"ms": statistics.median(decisions[1:])})

    def outputs(self) -> None:
        def outputs(name: str, query: dict[str, Any], rows: int | None) -> None:
            self._list(f"list outputs{name}", "/outputs", query, rows, "/review/outputs")

        outputs("", {}, _PAGE_ROWS)
        outputs(", by task", {"task": TASK}, _PAGE_ROWS)
        outputs(", by run", {"run": self.run.id}, _PAGE_ROWS)
        outputs(", unread", {"status": "unread"}, _PAGE_ROWS)
        outputs(", approved", {"status": "approved"}, REPEATS + 1)
        outputs(", rejected", {"status": "rejected"}, 0)
        outputs(", by reviewer", {"reviewer": self.server.admin}, REPEATS + 1)
        outputs(", by absent check", {"check": "repaired-code-fence", "run": self.run.id}, 0)
        checks = self.api.json(f"{API}{self.run_path}/sign-off")["checks"]
        if checks:
            outputs(", by check", {"check": min(checks, key=lambda check: check["outputs"])["check"]}, None)
        outputs(", deep", self._deep("/outputs", self.run.items), None)

    def bulk(self) -> None:
        size, task = self.archive.size, f"/tasks/{TASK}"
        with self.record.step("api export jsonl") as figures, self.server.service.timing(figures):
            export = drain(self.api.stream(f"{API}{task}/export?run={self.run.id}&articles=true"))
            expect(export.lines == self.run.items, export)
        self._once("plan", f"{task}/plan", {"all": True}, lambda plan: plan["items"] + plan["left_out"] == size)
        self._once("publish", f"{self.run_path}/publish", {}, _has("published"))
        self._api("changes feed", f"{task}/changes", _has("changes"))
        self._once("unpublish", f"{self.run_path}/unpublish", {}, _has("reverted"))

    def rest(self) -> None:
        self._api("list audit log", "/audit", _has("items"))
        self._page("list audit log", "/settings/audit", self.server.admin)
        self._page("studio", f"/studio/{TASK}", "summary_ja")
        ask = {"source": self.api.json(f"{API}/tasks/{TASK}")["source"], "article": "a42"}
        self._api("studio preview", "/preview", lambda reply: marker(42) in reply["rendered"]["user"], ask)

    def _list(self, step: str, path: str, query: dict[str, Any], rows: int | None = None, page: str = "") -> None:
        """Times a list both ways. It must have `rows` rows, or else some, and the page must show the last."""
        suffix = f"?{urlencode(query)}"
        self._api(step, path + suffix, lambda reply: reply["items"] if rows is None else len(reply["items"]) == rows)
        with self.record.guard(f"page {step}"):
            items = self.api.json(API + path + suffix)["items"]
            self._page(step, (page or path) + suffix, items[-1]["title"].split()[0] if items else "<main")

    def _api(self, step: str, path: str, is_right: Callable[[Any], object], body: object = None) -> None:
        with self.record.step(f"api {step}") as figures:
            figures.update(self.api.median(API + path, lambda reply: is_right(json.loads(reply)), body))

    def _page(self, step: str, path: str, text: str) -> None:
        # A part of a page can fail while its status is 200.
        def is_right(html: bytes) -> bool:
            return text.encode() in html and rb"{\"Err\":" not in html

        with self.record.step(f"page {step}") as figures:
            figures.update(self.pages.median(path, is_right))

    def _once(self, step: str, path: str, body: object, is_right: Callable[[Any], object]) -> None:
        with self.record.step(f"api {step}") as figures, self.server.service.timing(figures):
            reply = self.api.json(API + path, body)
            expect(is_right(reply), reply)

    def _deep(self, path: str, rows: int) -> dict[str, Any]:
        """The query of a page near the end of a list."""
        query: dict[str, Any] = {}
        for left in range(int(rows * _DEPTH), 0, -_MOST_ROWS):
            page = self.api.json(f"{API}{path}?{urlencode({**query, 'limit': min(left, _MOST_ROWS)})}")
            query = {"cursor": page["next_cursor"]}
        return query


def _has(field: str) -> Callable[[Any], object]:
    return lambda reply: reply[field]
