"""Reaches the shell functions that find or install PostgreSQL, Node.js and Chromium."""

from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent


def with_tools(script: str) -> list[str]:
    return ["bash", "-euo", "pipefail", "-c", f'source "$0"; {script}', str(REPOSITORY / "scripts/tools.sh")]
