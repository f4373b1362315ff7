"""CPU time, of a call, a command or a running process."""

import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from tests.stack.deployments import PLUMEWATCH


def cpu_of_call(call: Callable[[], object], repeats: int = 1) -> float:
    """The median, in seconds."""
    spent = []
    for _ in range(repeats):
        started_s = time.process_time()
        call()
        spent.append(time.process_time() - started_s)
    return statistics.median(spent)


def cpu_of_detect(*arguments: str | os.PathLike[str]) -> float:
    """Of the whole command, with its start-up."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [PLUMEWATCH, "detect", "--json", *arguments], stdout=subprocess.DEVNULL, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cpu_so_far(pid: int) -> float:
    """With that of its children, living or ended."""
    total_s, parent = 0.0, psutil.Process(pid)
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total_s += sum(process.cpu_times()[:4])
    return total_s


def megabytes_held(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / 1e6
