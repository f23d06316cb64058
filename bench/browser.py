"""The benchmarks that need a real browser."""

import json
import re
import subprocess
import sys

from .results import Recorder, expect
from .tools import with_tools

_FEWEST_OUTPUTS = 200
_PREFIX = "figures: "
_LATENCY = re.compile(r"(.+?):? +median (\S+) ms, 95th percentile (\S+) ms")


def measure(outputs: int, record: Recorder) -> None:
    queue = f"KATACHI_BENCH_OUTPUTS={max(outputs, _FEWEST_OUTPUTS)}"
    script = f"need_npm_packages; need_chromium; {queue} npm run --silent bench -- --workers 1"
    with record.guard("benchmarks"):
        with subprocess.Popen(with_tools(script), stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            for line in process.stdout:
                if line.startswith(_PREFIX):
                    record.save(**json.loads(line.removeprefix(_PREFIX)))
                elif latency := _LATENCY.match(line):
                    record.save(latency[1], {"ms p50": float(latency[2]), "ms p95": float(latency[3])})
                else:
                    print(line, end="", file=sys.stderr)
        expect(process.returncode == 0, "a benchmark in end2end/bench failed")
