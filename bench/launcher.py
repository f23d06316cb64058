"""Runs a command and writes down what it used: launcher.py REPORT COMMAND...

Linux starts a process's peak memory at its parent's, so the parent has to be this small.
"""

import os
import signal
import sys
import time

PATIENCE_SECONDS = 3600


def main(report: str, command: list[str]) -> int:
    began = time.perf_counter()
    child = os.posix_spawn(command[0], command, os.environ)
    for stop in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(stop, lambda *_: os.kill(child, signal.SIGKILL))
    signal.alarm(PATIENCE_SECONDS)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - began
    with open(report, "w") as file:
        print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=file)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
