"""What the benchmarks share: where the public data is, timing, and printing."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

DATA = Path(os.environ.get("UPLIFT_DATA_DIR", "../shared/data"))
WORK = Path("build/bench")
BIN = Path(sys.executable).parent
# What runs a peer's script, which may have an environment of its own.
PEER_PYTHON = [os.environ.get("PEER_PYTHON", sys.executable), "-W", "ignore", "-m"]


def on_every_core(work, items):
    """For benchmarks that count errors and time nothing."""
    return Parallel(n_jobs=-1)(delayed(work)(item) for item in items)


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def measured(*command, cwd=None, env=None):
    """Seconds and peak resident megabytes of a command, in a process of its own."""
    # A child of this large process would inherit its peak, so a small one starts the command.
    watcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = [sys.executable, "-c", watcher, *map(str, command)]
    seconds, peak = timed(lambda: subprocess.check_output(words, cwd=cwd, env=env))
    return seconds, int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def arm_numbers(table):
    """The treated arms in sorted order, and each row's number among them, 0 being the control."""
    arms = sorted(set(table.arm) - {"control"})
    return arms, table.arm.map({arm: at for at, arm in enumerate(["control", *arms])}).to_numpy()


def show(title, table):
    print(f"\n{title}\n{pd.DataFrame(table).to_string(float_format='{:.4g}'.format)}", flush=True)
