"""Editors at work while an import and a batch run's ingest compete with them.

The import begins when the run starts to read a job's output, and is fed new articles until the
run ends. The requests that met both are the ones that count.
"""

import asyncio
import json
import math
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from .archive import Archive
from .commands import Run
from .crowd import Crowd, Request
from .installation import TASK, command
from .results import Figures, Recorder, expect
from .server import API, Server

_EDITORS = 50
_STREAMS_EACH = 4
_MOST_ARCHIVES_IMPORTED = 3
_PATIENCE_SECONDS = 1800

Importer = Callable[[Server, Iterable[bytes]], Any]


def measure(server: Server, archive: Archive, run: Run, record: Recorder) -> None:
    sessions = [server.sign_in("editor") for _ in range(_EDITORS)]
    importers: dict[str, Importer] = {"api": Server.upload, "cli": _import_beside}
    for index, (name, importer) in enumerate(importers.items()):
        step = f"load with {name} import"
        with record.guard("load, indexing first"):
            server.wait_for_search_index()
        with record.guard(step):
            most = _MOST_ARCHIVES_IMPORTED * archive.size
            first = archive.size + index * most
            chunks = archive.corpus.chunks(range(first, first + most))
            logged = server.service.log.stat().st_size
            crowd = Crowd(server.service.port, archive.size)
            background = Background(server, _launch(server, f"load-{name}", run.items), importer, chunks)
            asyncio.run(_play(crowd, sessions, background))
            if locked := server.service.log.read_bytes()[logged:].count(b"database is locked"):
                crowd.errors["database is locked"] = locked
            _report(step, crowd, background, record)
    record.save("load, server peak", server.service.peak())


@dataclass
class Background:
    server: Server
    run: int
    importer: Importer
    chunks: Iterable[bytes]
    ingest_began: float = math.inf
    ingest_ended: float = math.inf
    import_ended: float = math.inf
    imported: int = 0

    def watch_run(self) -> None:
        deadline = time.perf_counter() + _PATIENCE_SECONDS
        try:
            while (view := self.server.api.json(f"{API}/runs/{self.run}"))["state"] == "running":
                expect(time.perf_counter() < deadline, view)
                if any(job["stage"] == "reading" for job in view["jobs"]):
                    self.ingest_began = min(self.ingest_began, time.perf_counter())
                time.sleep(0.1)
            expect(view["state"] == "finished" and view["usable"] == view["total"], view)
        finally:
            self.ingest_ended = time.perf_counter()

    def feed_import(self) -> None:
        while self.ingest_began == self.ingest_ended == math.inf:
            time.sleep(0.01)
        if self.ingest_ended == math.inf:
            report = self.importer(self.server, takewhile(lambda _: self.ingest_ended == math.inf, self.chunks))
            self.import_ended, self.imported = time.perf_counter(), report["added"]
            expect(not report["rejected"], report)


async def _play(crowd: Crowd, sessions: list[dict[str, str]], background: Background) -> None:
    reviewing = (crowd.edit(session, seed) for seed, session in enumerate(sessions))
    editors = asyncio.gather(crowd.search(sessions[0]), *reviewing)
    streams = asyncio.gather(*(crowd.follow(session, background.run) for session in sessions * _STREAMS_EACH))
    watching = asyncio.create_task(asyncio.to_thread(background.watch_run))
    try:
        await asyncio.to_thread(background.feed_import)
    except Exception as error:  # noqa: BLE001
        crowd.errors[f"import: {error}"] += 1
    await watching
    crowd.leaving = True
    await editors
    await asyncio.wait_for(streams, 60)


def _launch(server: Server, task: str, items: int) -> int:
    """Runs a copy of the task, whose outputs do not replace those that the editors are reading."""
    server.api.send(f"{API}/tasks/{task}/versions", {"source": server.api.json(f"{API}/tasks/{TASK}")["source"]})
    launch = {"task": task, "route": "batch", "selection": {"newest": items}}
    return int(server.api.json(f"{API}/runs", launch)["run"])


def _import_beside(server: Server, chunks: Iterable[bytes]) -> Any:
    arguments, pipe = command("import", "-", "--format", "jsonl", "--json"), subprocess.PIPE
    log = server.katachi.folder / "import.log"
    with (
        log.open("wb") as errors,
        subprocess.Popen(arguments, env=server.katachi.environment, stdin=pipe, stdout=pipe, stderr=errors) as process,
    ):
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.writelines(chunks)
        report, _ = process.communicate()
    expect(process.returncode == 0, log.read_text())
    return json.loads(report)


def _report(step: str, crowd: Crowd, background: Background, record: Recorder) -> None:
    record.save(f"{step}, errors", {"errors": crowd.errors.total(), **{f"× {k}": n for k, n in crowd.errors.items()}})
    record.save(f"{step}, from launch to end", _latencies(crowd.requests))
    began, ended = background.ingest_began, min(background.ingest_ended, background.import_ended)
    met = [request for request in crowd.requests if request.ended > began and request.began < ended]
    expect(met and background.imported, "no request met both the import and the ingest; use more articles")
    record.save(step, {**_latencies(met), "s of overlap": ended - began, "articles imported": background.imported})
    for kind in sorted({request.kind for request in met}):
        record.save(f"{step}, {kind}", _latencies([request for request in met if request.kind == kind]))


def _latencies(requests: list[Request]) -> Figures:
    times = sorted(1000 * (request.ended - request.began) for request in requests)
    shares = {"ms p99": 0.99, "ms p50": 0.5, "ms max": 1}
    return {
        **{unit: times[math.ceil(share * len(times)) - 1] for unit, share in shares.items()},
        "requests": len(times),
    }
