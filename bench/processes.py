"""Starting processes, and reading their time and memory from Linux."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TypeVar

from .client import BLOCK_BYTES, Client
from .results import Figures, expect

T = TypeVar("T")
Command = Sequence[str | Path]

_LAUNCHER = Path(__file__).with_name("launcher.py")
_START_SECONDS = 600


@dataclass(frozen=True)
class Place:
    """Where processes run. They get none of the caller's settings or credentials."""

    folder: Path
    settings: dict[str, str]

    @property
    def environment(self) -> dict[str, str]:
        folder = str(self.folder)
        return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": folder, "TMPDIR": folder, **self.settings}

    def timed(self, command: Command, read: Callable[[IO[bytes]], T]) -> tuple[T, Figures]:
        """What `read` makes of the command's output, and what the command alone used."""
        with NamedTemporaryFile(dir=self.folder) as report, NamedTemporaryFile(dir=self.folder) as errors:
            with subprocess.Popen(
                [sys.executable, "-I", "-S", _LAUNCHER, report.name, *command],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
            ) as process:
                assert process.stdout
                fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, BLOCK_BYTES)
                try:
                    output = read(process.stdout)
                except BaseException:
                    process.terminate()
                    raise
            expect(process.returncode == 0, f"exit {process.returncode}: {_tail(Path(errors.name))}")
            return output, dict(zip(("s", "CPU-s", "MB"), map(float, report.read().split()), strict=True))

    @contextmanager
    def service(self, name: str, command: Command, port: int, probe: str) -> Iterator["Service"]:
        """Runs a server for the length of the block, which begins once `probe` answers."""
        log = self.folder / f"{name}.log"
        began = time.perf_counter()
        with log.open("wb") as file:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        try:
            while not _answers(port, probe):
                waited = time.perf_counter() - began
                expect(process.poll() is None and waited < _START_SECONDS, f"{name} did not start: {_tail(log)}")
                time.sleep(max(0.002, waited / 100))
            yield Service(process.pid, port, log, time.perf_counter() - began)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@dataclass(frozen=True)
class Service:
    pid: int
    port: int
    log: Path
    start_seconds: float

    def first_start(self) -> Figures:
        time.sleep(1)
        return {"s": self.start_seconds, "idle MB": self._megabytes("VmRSS"), "own MB": self._megabytes("RssAnon")}

    def peak(self) -> Figures:
        return {"MB": self._megabytes("VmHWM")}

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    @contextmanager
    def timing(self, figures: Figures) -> Iterator[None]:
        began, used = time.perf_counter(), self.cpu_seconds()
        yield
        figures.update({"s": time.perf_counter() - began, "CPU-s": self.cpu_seconds() - used})

    def _megabytes(self, field: str) -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _answers(port: int, path: str) -> bool:
    with suppress(OSError), closing(Client(port)) as client:
        client.send(path)
        return True
    return False


def _tail(log: Path) -> str:
    return log.read_bytes()[-800:].decode(errors="replace")
