"""Results as Markdown tables."""

from collections.abc import Iterable, Sequence

from .peers import MEASURES as PEERS
from .results import Result, number
from .targets import FULL_SIZE, GROWTH_LIMITS, TARGETS, Target, reference_size


def markdown(results: list[Result]) -> str:
    subjects = list(dict.fromkeys(result.subject for result in results))
    sections = [_steps(subject, [result for result in results if result.subject == subject]) for subject in subjects]

    size = reference_size(result.articles for result in results)
    judged = [result for result in results if size and result.articles in (size, 0)]
    peers = [subject for subject in subjects if subject in PEERS]
    for database in (subject for subject in subjects if size and subject not in (*PEERS, "browser")):
        rows = [_verdict(target, database, peers, judged) for target in TARGETS]
        head = ["Feature", "Worst figure", "Its step", *peers, "Target", "Met"]
        sections.append(_table(f"Targets: {database}, {size:,} articles", head, rows))

    if failures := [[r.subject, f"{r.articles:,}", r.step, r.error] for r in results if r.error]:
        sections.append(_table("Failures", ["Subject", "Articles", "Step", "Error"], failures))
    return "\n\n".join(sections)


def _steps(subject: str, results: list[Result]) -> str:
    sizes = sorted({result.articles for result in results})
    grown = FULL_SIZE in sizes and 10 * FULL_SIZE in sizes
    rows = []
    for step in dict.fromkeys(result.step for result in results):
        by_size = {result.articles: result for result in results if result.step == step}
        growth = [_growth(by_size.get(FULL_SIZE), by_size.get(10 * FULL_SIZE))] if grown else []
        rows.append([step, *(str(by_size.get(size, "")) for size in sizes), *growth])
    head = ["Step", *(f"{size:,} articles" if size else "Figures" for size in sizes), *(["Growth"] if grown else [])]
    return _table(subject, head, rows)


def _growth(small: Result | None, large: Result | None) -> str:
    if not small or not large:
        return ""
    ratios = {
        unit: large.figures[unit] / small.figures[unit]
        for unit in GROWTH_LIMITS
        if small.figures.get(unit) and unit in large.figures
    }
    return ", ".join(
        f"{ratio:.1f}× {unit}" + (" **missed**" if ratio > GROWTH_LIMITS[unit] else "")
        for unit, ratio in ratios.items()
    )


def _verdict(target: Target, database: str, peers: list[str], results: list[Result]) -> list[str]:
    unit = target.unit
    goal = f"{target.goal:g}× better than {target.peer}" if target.peer else f"under {target.goal:g} {unit}"
    ours = [result for result in results if result.subject in (database, "browser") and target.covers(result.step)]
    if failed := next((result for result in ours if result.error), None):
        return [target.label, str(failed), failed.step, *("" for _ in peers), goal, "**no**"]
    if not ours:
        return [target.label, "", "", *("" for _ in peers), goal, "not measured"]

    worst = max(ours, key=lambda result: result.figures[unit])
    value = worst.figures[unit]
    theirs = {
        result.subject: result.figures[unit]
        for result in results
        if result.subject in peers and result.step == target.peer_step and unit in result.figures
    }
    ratios = [f"{number(theirs[p])} {unit} ({number(theirs[p] / value)}×)" if p in theirs else "" for p in peers]
    if target.peer and target.peer not in theirs:
        met = "peer not measured"
    else:
        met = "yes" if value < (theirs[target.peer] / target.goal if target.peer else target.goal) else "**no**"
    return [target.label, f"{number(value)} {unit}", worst.step, *ratios, goal, met]


def _table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([f"## {title}", "", line(head), "|---" * len(head) + "|", *map(line, rows)])
