"""Figures are saved the moment that they are measured, so that a later failure loses none."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

Figures = dict[str, float]
"""Values by their unit. The first is the one by which sizes are compared."""


@dataclass(frozen=True)
class Result:
    subject: str
    """One of Katachi's databases, a peer, or the browser."""
    articles: int
    step: str
    figures: Figures
    error: str | None = None

    def __str__(self) -> str:
        if self.error:
            return "FAILED"
        return ", ".join(f"{number(value)} {unit}" for unit, value in self.figures.items())


@dataclass(frozen=True)
class Recorder:
    path: Path
    subject: str
    articles: int

    @contextmanager
    def step(self, name: str) -> Iterator[Figures]:
        """Saves what the block puts into the figures, or else why it failed."""
        figures: Figures = {}
        with self.guard(name):
            yield figures
            self.save(name, figures)

    @contextmanager
    def guard(self, name: str) -> Iterator[None]:
        """Saves the block's failure, and carries on after it."""
        try:
            yield
        except Exception as error:  # noqa: BLE001
            self.save(name, {}, f"{type(error).__name__}: {error}")

    def save(self, step: str, figures: Figures, error: str | None = None) -> None:
        result = Result(self.subject, self.articles, step, figures, error)
        print(f"{self.subject} {self.articles:,} | {step}: {result} {error or ''}", file=sys.stderr, flush=True)
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps(asdict(result)), file=file)


class WrongResult(Exception):
    """A step did not do its work, so its time means nothing."""


def expect(holds: object, seen: object) -> None:
    if not holds:
        raise WrongResult(str(seen)[:1000])


def read(paths: Iterable[Path]) -> list[Result]:
    """The last result of each step."""
    results = (Result(**json.loads(line)) for path in paths for line in path.read_bytes().splitlines())
    return list({(result.subject, result.articles, result.step): result for result in results}.values())


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
