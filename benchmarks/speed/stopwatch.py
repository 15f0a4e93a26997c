"""Runs a command, then writes its exit code, wall time, CPU time and peak memory to a file.

A process of its own, because a child's peak memory starts at its parent's, and the benchmark's
is large.
"""

import os
import sys
import time

if __name__ == "__main__":
    report, *command = sys.argv[1:]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    wall = time.perf_counter() - start
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    with open(report, "w", encoding="utf-8") as file:
        code = os.waitstatus_to_exitcode(status)
        print(code, wall, usage.ru_utime + usage.ru_stime, megabytes, file=file)
