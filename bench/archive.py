"""An archive of any size, made by cycling a corpus."""

import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TAG = "featured"
TAGGED_ONE_IN = 100
_CHUNK_ARTICLES = 50


def marker(number: int) -> str:
    """A word that is in this article's title and nowhere else."""
    return f"KZ{number:06d}"


SOUGHT = marker(42)


class Corpus:
    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        self._digest = hashlib.sha256(content).hexdigest()[:8]
        lines = (gzip.decompress(content) if path.suffix == ".gz" else content).splitlines()
        self.articles = [json.loads(line) for line in lines if line.strip()]
        self._escaped = [
            (_escape(article["title"]), _escape(article["body"]), _escape(article["lang"])) for article in self.articles
        ]

    def archive(self, size: int, folder: Path) -> "Archive":
        path = folder / f"archive-{self._digest}-{size}.jsonl"
        if not path.exists():
            partial = path.with_suffix(".partial")
            with partial.open("wb") as file:
                file.writelines(self.chunks(range(size)))
            partial.rename(path)
        return Archive(self, size, path)

    def chunks(self, numbers: range) -> Iterator[bytes]:
        """The articles with these numbers as JSON Lines, a few whole lines at a time."""
        for first in range(0, len(numbers), _CHUNK_ARTICLES):
            yield b"".join(map(self._line, numbers[first : first + _CHUNK_ARTICLES]))

    def _line(self, number: int) -> bytes:
        title, body, lang = self._escaped[number % len(self._escaped)]
        tags = b"" if number % TAGGED_ONE_IN else b', "tags": ["%b"]' % TAG.encode()
        line = b'{"id": "a%d", "title": "%b %b", "body": "%b\\n\\n(%d)", "lang": "%b"%b}\n'
        return line % (number, marker(number).encode(), title, body, number, lang, tags)


@dataclass(frozen=True)
class Archive:
    corpus: Corpus
    size: int
    path: Path

    def find(self, pattern: str) -> str | None:
        """The first text in a body that matches."""
        matches = (re.search(pattern, article["body"]) for article in self.corpus.articles[: self.size])
        return next((match[0] for match in matches if match), None)


def _escape(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False)[1:-1].encode()
