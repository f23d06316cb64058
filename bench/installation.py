"""A throwaway Katachi: a folder, an empty database and a sandbox."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from .processes import Command, Place, free_port
from .results import Figures, expect
from .tools import with_tools

BUCKET = "bucket"
ROLE = "arn:aws:iam::123456789012:role/batch"
TASK = "summary"
_SANDBOX_OPTIONS = ("--job-seconds", "0", "--min-records", "1")
_MEMORY = Path("/dev/shm")
_SANDBOX_BYTES = 12 * 10**9


@dataclass(frozen=True)
class Installation(Place):
    def json(self, *arguments: str | Path) -> tuple[Any, Figures]:
        output, figures = self.timed(command(*arguments, "--json"), lambda stream: stream.read())
        return json.loads(output), figures


@contextmanager
def installed(database: str, parent: Path, keep: bool = False) -> Iterator[Installation]:
    with ExitStack() as stack:
        folder = Path(mkdtemp(prefix=f"{database}-", dir=parent))
        if not keep:
            stack.callback(shutil.rmtree, folder)
        url = stack.enter_context(_postgres(keep)) if database == "postgres" else f"sqlite://{folder}/katachi.db"
        settings = {
            **stack.enter_context(sandbox(folder)),
            "KATACHI_DATABASE_URL": url,
            "KATACHI_S3_URI": f"s3://{BUCKET}/katachi",
            "KATACHI_ROLE_ARN": ROLE,
        }
        if keep:
            stack.callback(_explain, folder, settings)
        yield Installation(folder, settings)


@contextmanager
def sandbox(parent: Path) -> Iterator[dict[str, str]]:
    """Runs a sandbox, and gives the settings that point an AWS SDK at it. Its files go with it."""
    # It stands in for another machine, so its gigabytes should not compete for our disk.
    if _MEMORY.is_dir() and shutil.disk_usage(_MEMORY).free > _SANDBOX_BYTES:
        parent = _MEMORY
    port = free_port()
    start = command("sandbox", "--listen", f"127.0.0.1:{port}", *_SANDBOX_OPTIONS)
    with (
        TemporaryDirectory(prefix="sandbox-", dir=parent) as folder,
        Place(Path(folder), {}).service("sandbox", start, port, "/_sandbox/ledger"),
    ):
        yield {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "sandbox",
            "AWS_SECRET_ACCESS_KEY": "sandbox",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


def command(*arguments: str | Path) -> Command:
    return [os.environ["KATACHI_BIN"], *arguments]


@contextmanager
def _postgres(keep: bool) -> Iterator[str]:
    """The URL of a new server, which lives until its standard input is closed."""
    hold = "hold() { printenv KATACHI_TEST_POSTGRES_URL; cat; }"
    script = f"{hold}; postgres_fsync=on postgres_keep={'yes' if keep else ''} with_postgres hold"
    with subprocess.Popen(with_tools(script), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout
        url = holder.stdout.readline().strip()
        expect(url, "PostgreSQL did not start")
        yield url


def _explain(folder: Path, settings: dict[str, str]) -> None:
    path = folder / "env"
    path.write_text("".join(f"export {name}={shlex.quote(value)}\n" for name, value in settings.items()))
    address = settings["AWS_ENDPOINT_URL"].removeprefix("http://")
    lines = [
        ["source", path],
        command("sandbox", "--listen", address, *_SANDBOX_OPTIONS),
        command("run", TASK, "--all", "--route", "batch", "--yes"),
        command("serve"),
    ]
    print(f"Kept {folder}, with these settings:\n{path.read_text()}To use it:", file=sys.stderr)
    for line in lines:
        print(f"  {shlex.join(map(str, line))}{' &' if 'sandbox' in line else ''}", file=sys.stderr)
