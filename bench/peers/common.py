"""Installing a peer, and feeding it the archive."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from ..archive import Archive
from ..client import BLOCK_BYTES, Client
from ..results import Figures

REPEATS = 5
_BATCH_ARTICLES = 10_000


def install(name: str, *packages: str) -> Path:
    """The `bin` folder of an environment that has these packages."""
    venv = Path(os.environ["KATACHI_BENCH_CACHE"], f"peer-{name}")
    stamp, wanted = venv / "installed", " ".join(packages)
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"==> Installing {wanted} from PyPI into {venv}", file=sys.stderr)
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, venv], check=True)
        # Compiled now, or the peer's first start would pay for it.
        subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", venv, *packages], check=True)
        stamp.write_text(wanted)
    return venv / "bin"


def batches(archive: Archive) -> Iterator[list[bytes]]:
    """The articles as JSON, in portions that the peers accept in one request."""
    with archive.path.open("rb") as file:
        while batch := list(islice(file, _BATCH_ARTICLES)):
            yield batch


def post_each(client: Client, path: str, bodies: Iterable[bytes]) -> tuple[list[bytes], Figures]:
    """The replies, and the time that the peer took without that of making the bodies."""
    replies, seconds = [], 0.0
    for body in bodies:
        began = time.perf_counter()
        replies.append(client.stream(path, body).read())
        seconds += time.perf_counter() - began
    return replies, {"s": seconds}


def count(stream: IO[bytes], text: bytes) -> int:
    found, carried = 0, b""
    while block := stream.read(BLOCK_BYTES):
        block = carried + block
        found += block.count(text)
        carried = block[1 - len(text) :]
    return found
