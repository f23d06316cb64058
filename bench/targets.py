"""What the figures are meant to be."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

FULL_SIZE = 60_000
GROWTH_LIMITS = {"s": 12.0, "ms": 2.0, "MB": 1.25}
"""How far a figure may grow with ten times the articles: bulk work, a request, and level memory."""


@dataclass(frozen=True)
class Target:
    """The worst figure in `unit` among the steps that match is held against the goal."""

    label: str
    steps: str
    unit: str
    goal: float
    """A ceiling or, with a peer, how many times better than it."""
    peer_step: str = ""
    peer: str = ""

    def covers(self, step: str) -> bool:
        return re.fullmatch(self.steps, step) is not None


TARGETS = (
    Target("Import", "(cli|api) import", "s", 5, "import", "label-studio"),
    Target("Whole batch run", "cli batch run", "CPU-s", 3, "batch run", "llmbo"),
    Target("Export with the articles", "(cli|api) export jsonl", "s", 10, "export", "phoenix"),
    Target("A list page", "(api|page) list .*", "ms", 10, "list", "label-studio"),
    Target("The Overview", "(api|page) overview.*", "ms", 10, "list", "label-studio"),
    Target("Search", "(api|page) search, .*", "ms", 15, "search", "phoenix"),
    Target("Claim the next output", "api claim", "ms", 5, "claim", "label-studio"),
    Target("Plan", "(cli|api) plan", "s", 1),
    Target("Publish or undo", "(cli|api) (un)?publish", "s", 1),
    Target("Peak memory", "cli .*|api import|.*server peak", "MB", 140, "peak"),
    Target("First start", "first start", "s", 0.3, "first start"),
    Target("Idle memory", "first start", "idle MB", 35, "first start"),
    Target("First page", "weight, .*", "kB", 500),
    Target("Editors under load", "load with (api|cli) import", "ms p99", 100),
    Target("Errors under load", "load with .*, errors", "errors", 1),
)


def reference_size(sizes: Iterable[int]) -> int | None:
    """The size at which the load and the peers are run, and the targets are judged."""
    return max((size for size in sizes if 0 < size <= FULL_SIZE), default=None)
