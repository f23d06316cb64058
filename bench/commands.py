"""The command line."""

import subprocess
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from .archive import Archive
from .client import drain
from .installation import TASK, Installation, command
from .results import Recorder, expect
from .targets import FULL_SIZE

_CHECKED_OUTPUTS = 10_000
_COMPARED_ARTICLES = 30


@dataclass(frozen=True)
class Run:
    id: int
    items: int


def fill(katachi: Installation, archive: Archive, record: Recorder) -> Run:
    """Imports the archive and runs the task on it. Every other step needs both."""
    katachi.json("task", "list")  # Making the tables is part of the first start.
    report, figures = katachi.json("import", archive.path)
    expect(report["added"] == archive.size, report)
    record.save("cli import", figures)

    with record.step("cli plan") as figures:
        plan, used = katachi.json("plan", TASK)
        expect(plan["items"] + plan["left_out"] == archive.size and len(plan["routes"]) == 3, plan)
        figures.update(used)

    run, figures = katachi.json("run", TASK, "--route", "batch", "--yes")
    expect(run["state"] == "finished" and run["usable"] == run["total"] >= 0.99 * archive.size, run)
    record.save("cli batch run", figures)
    return Run(run["run"], run["total"])


def measure(katachi: Installation, archive: Archive, run: Run, record: Recorder) -> None:
    def time_command(step: str, field: str, *arguments: str | Path, equal_to: int | None = None) -> None:
        with record.step(f"cli {step}") as figures:
            reply, used = katachi.json(*arguments)
            expect(reply[field] if equal_to is None else reply[field] == equal_to, reply)
            figures.update(used)
            if field in ("published", "reverted"):
                figures["outputs"] = reply[field]

    time_command("import, unchanged", "unchanged", "import", archive.path, equal_to=archive.size)
    time_command("publish", "published", "publish", str(run.id), "--yes")
    time_command("unpublish", "reverted", "unpublish", str(run.id), "--yes")

    for form in ("jsonl", "csv", "xlsx") if archive.size <= FULL_SIZE else ("jsonl",):
        with record.step(f"cli export {form}") as figures:
            export = command("export", TASK, "--run", str(run.id), "--articles", "--format", form)
            output, used = katachi.timed(export, drain)
            # A cell may hold line breaks, and a workbook is compressed.
            whole = {"jsonl": output.lines == run.items, "csv": output.lines > run.items, "xlsx": True}
            expect(whole[form] and output.size > archive.path.stat().st_size / 20, output)
            figures.update(used)

    with TemporaryDirectory(dir=katachi.folder) as folder:
        time_command("backup", "bytes", "backup", folder)
    time_command("prune, dry run", "replies", "prune", "--older-than", "0", "--dry-run")

    with record.guard("cli lint"):
        katachi.json("task", "pull", TASK, "task")
        time_command("lint", "accepted", "lint", "task/schema.json")
    with record.step("cli check") as figures:
        count = min(run.items, _CHECKED_OUTPUTS)
        verdicts, used = katachi.timed(command("check", TASK, _some_outputs(katachi, run, count)), drain)
        expect(verdicts.lines == count, verdicts)
        figures.update(used, outputs=count)
    sample = ("--sample", str(_COMPARED_ARTICLES), "--all")
    time_command("compare", "verdict", "compare", TASK, "1", "1:prompt", *sample, "--yes")


def _some_outputs(katachi: Installation, run: Run, count: int) -> Path:
    path = katachi.folder / "outputs.jsonl"
    export = command("export", TASK, "--run", str(run.id), "--articles")
    with subprocess.Popen(export, env=katachi.environment, stdout=subprocess.PIPE) as process, path.open("wb") as file:
        assert process.stdout
        file.writelines(islice(process.stdout, count))
        process.kill()
    return path
