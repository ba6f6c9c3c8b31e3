"""Timing calls and commands. It needs `os.wait4`, which Linux and macOS have."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

COMMAND = Path(sys.executable).with_name("napari-ceph")


class Run(NamedTuple):
    """A command's peak memory starts from this process's, which must stay small."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    failure: str

    def __str__(self):
        return (
            f"{self.seconds:7.2f} s, {self.cpu_seconds:6.2f} s of CPU, "
            f"{self.megabytes:5.0f} MB"
        )


def command(*arguments, check=True):
    """Run `napari-ceph` from a cold start."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            [COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, used = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        errors.seek(0)
        failure = errors.read().strip() if status else ""
    if status and check:
        raise RuntimeError(failure)
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(seconds, used.ru_utime + used.ru_stime, megabytes, failure)


def report(name, work, items):
    """Print how long `work` takes on each of `items`, and return the median."""
    seconds = []
    for item in items:
        start = time.perf_counter()
        work(item)
        seconds.append(time.perf_counter() - start)
    worst = f" (median; the worst is {max(seconds):.3f} s)" if seconds[1:] else ""
    print(f"{name:52} {median(seconds):7.3f} s{worst}", flush=True)
    return median(seconds)
