"""Time `engagement metrics` beside polars, and check that the two agree.

    compare.py PEERS [--students 709 7000] [--seed N] [--runs 5]

PEERS is the folder with make_course.py and metrics_polars.py. The runs alternate between the two programs, and
each figure is a median. Ours is the whole process; polars' leaves out starting Python and importing polars.
With --runs 0 it only checks the results, and fails if they differ.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
# The peer's own figure for this step includes writing its files, which would flatter us.
COMPUTE_ONLY = """
import datetime, pathlib, statistics, sys, time, tomllib
sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
import metrics_polars as peer
folder = pathlib.Path(sys.argv[2])
course = tomllib.loads((folder / "course.toml").read_text())
log = peer.read(folder / "log.csv", datetime.datetime.combine(course["start"], datetime.time()))
enrolled = len(peer.pl.read_csv(folder / "roster.csv"))
seconds = []
for _ in range(3):
    began = time.perf_counter()
    peer.compute(log, course, enrolled)
    seconds.append(time.perf_counter() - began)
print("total", statistics.median(seconds))
"""


@dataclass
class Run:
    """One finished process."""

    seconds: float
    megabytes: float
    output: str

    @property
    def own_total(self) -> float:
        """The seconds that the program itself printed after the word "total"."""
        return float(re.findall(r"total ([0-9.]+)", self.output)[-1])


def run(*command: str | Path) -> Run:
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed:\n{output}")
    return Run(time.perf_counter() - began, usage.ru_maxrss / 1024, output)


def build(*arguments: str) -> Path:
    """Build one executable with cargo, and return its path."""
    command = ["cargo", "build", "--quiet", "--message-format=json", *arguments]
    lines = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    artifacts = [message for message in map(json.loads, lines) if message.get("executable")]
    return next(Path(found["executable"]) for found in artifacts if found["target"]["name"] == arguments[-1])


def check(ours: Path, theirs: Path) -> None:
    """Raise unless both tables agree to 1e-8. Only ours has rows for students who never clicked."""
    import polars as pl
    from polars.testing import assert_frame_equal

    for name, keys, clicks in (("students.csv", ["student"], "events"), ("weekly.csv", ["student", "week"], "clicks")):
        expected = pl.read_csv(theirs / name, infer_schema_length=None).sort(keys)
        found = pl.read_csv(ours / name, infer_schema_length=None).filter(pl.col(clicks) > 0).sort(keys)
        assert_frame_equal(found.select(expected.columns), expected, check_dtypes=False, rel_tol=0, abs_tol=1e-8)


def show(label: str, ours: float, theirs: float, unit: str) -> None:
    print(f"  {label:<18} {ours:>9.4g} {unit:<2}  polars {theirs:>7.4g} {unit:<2}  {theirs / ours:5.1f} times")


def compare(peers: Path, students: int, seed: int, runs: int, scratch: Path) -> None:
    binary = build(*(["--release"] if runs else []), "--bin", "engagement")
    course = scratch / "course"
    print(run(sys.executable, peers / "make_course.py", course, str(students), str(seed)).output.strip())
    os.sync()
    ours: list[Run] = []
    theirs: list[Run] = []
    for _ in range(runs + 1):
        ours.append(run(binary, "metrics", course / "course.toml", "--out", scratch / "ours"))
        theirs.append(run(sys.executable, peers / "metrics_polars.py", course, scratch / "theirs"))
    # A child's peak memory starts at its parent's, so polars must stay out of this process.
    with ProcessPoolExecutor(1) as elsewhere:
        elsewhere.submit(check, scratch / "ours", scratch / "theirs").result()
    print(f"  the results agree to 1e-8 (seed {seed})")
    if runs:
        ours, theirs = ours[1:], theirs[1:]  # The first round warms the caches.
        show("whole command", median(r.seconds for r in ours), median(r.own_total for r in theirs), "s")
        show("peak memory", median(r.megabytes for r in ours), median(r.megabytes for r in theirs), "MB")
        in_memory = run(build("--release", "--bench", "in_memory"), course / "course.toml")
        show(
            "log in memory", in_memory.own_total, run(sys.executable, "-c", COMPUTE_ONLY, peers, course).own_total, "s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--students", type=int, nargs="+", default=[709, 7000])
    parser.add_argument("--seed", type=int, default=int(time.time()), help="the default is a fresh one")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    print(f"polars {version('polars')}, {os.cpu_count()} cores")
    for students in arguments.students:
        with tempfile.TemporaryDirectory() as scratch:
            compare(arguments.peers, students, arguments.seed, arguments.runs, Path(scratch))


if __name__ == "__main__":
    main()
