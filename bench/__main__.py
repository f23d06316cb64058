"""Times every feature through each interface, at each size, on each database and beside the peers."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import strftime

from . import browser, commands, load, peers, report, start, web
from .archive import Archive, Corpus
from .installation import Installation, installed
from .results import Recorder, read
from .server import serving
from .targets import FULL_SIZE, reference_size
from .tools import REPOSITORY

DATABASES = ("sqlite", "postgres")
GROUPS = ("start", "cli", "server", "load", "peers", "browser")


def main() -> int:
    options = parse_options()
    if not options.report:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
        options.folder.mkdir(parents=True, exist_ok=True)
        options.report = [options.folder / strftime("results-%Y%m%d-%H%M%S.jsonl")]
        options.report[0].touch()
        print(f"Results go to {options.report[0]}", file=sys.stderr)
        measure(options, options.report[0])
    results = read(options.report)
    print(report.markdown(results))
    return int(any(result.error for result in results))


def measure(options: argparse.Namespace, results: Path) -> None:
    corpus = Corpus(options.corpus)
    groups = set(options.only)
    reference = reference_size(options.articles)

    for size in options.articles:
        due = groups if size == reference else groups - {"load", "peers"}
        if due <= {"browser"}:
            continue
        archive = corpus.archive(size, options.folder)
        for database in options.databases:
            record = Recorder(results, database, size)
            if "start" in due:
                with record.guard("start"), installed(database, options.folder) as katachi:
                    start.measure(katachi, archive, record)
            if due & {"cli", "server", "load"}:
                with record.guard("set-up"), installed(database, options.folder, options.keep) as katachi:
                    measure_filled(katachi, archive, due, record)
        for name in options.peers if "peers" in due else ():
            record = Recorder(results, name, size)
            with record.guard("set-up"), TemporaryDirectory(prefix=f"{name}-", dir=options.folder) as folder:
                peers.MEASURES[name](archive, Path(folder), record)

    if "browser" in groups:
        browser.measure(reference or FULL_SIZE, Recorder(results, "browser", 0))


def measure_filled(katachi: Installation, archive: Archive, groups: set[str], record: Recorder) -> None:
    run = commands.fill(katachi, archive, record)
    if "cli" in groups:
        commands.measure(katachi, archive, run, record)
    if "server" in groups:
        with record.guard("server"), serving(katachi) as server:
            web.measure(server, archive, run, record)
    if "load" in groups:
        with record.guard("load"), serving(katachi) as server:
            load.measure(server, archive, run, record)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("--articles", type=sizes, default=f"100,{FULL_SIZE},{10 * FULL_SIZE}", help="default: %(default)s")
    for flag, names in (("--databases", DATABASES), ("--peers", peers.MEASURES), ("--only", GROUPS)):
        add(flag, type=some_of(names), default=",".join(names), help="any of %(default)s, or none")
    add(
        "--corpus",
        type=Path,
        default=REPOSITORY.parent / "shared/corpus/articles.jsonl.gz",
        help="the articles to cycle: JSON Lines with title, body and lang, gzipped or not",
    )
    add(
        "--folder",
        type=lambda text: Path(text).resolve(),
        default=Path(os.environ["KATACHI_BENCH_CACHE"], "bench"),
        help="for archives, databases and results; default: %(default)s",
    )
    add("--keep", action="store_true", help="leave each filled database, and say how to use it")
    add("--report", type=Path, nargs="+", metavar="FILE", help="only print the tables of saved results")
    options = parser.parse_args()
    for path in options.report or ():
        if not path.is_file():
            parser.error(f"there are no results at {path}")
    if not options.report and not options.corpus.is_file():
        parser.error(f"there is no corpus at {options.corpus}; name a JSON Lines file of articles with --corpus")
    return options


def sizes(text: str) -> list[int]:
    numbers = sorted({int(number) for number in text.split(",")})
    if numbers[0] < 100:
        raise argparse.ArgumentTypeError("a batch job needs at least 100 articles")
    return numbers


def some_of(known: Iterable[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [] if text == "none" else text.split(",")
        if not set(names) <= set(known):
            raise argparse.ArgumentTypeError(f"choose from {', '.join(known)}")
        return names

    return parse


if __name__ == "__main__":
    sys.exit(main())
