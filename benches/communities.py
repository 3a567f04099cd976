"""Time the behaviour communities beside numpy and igraph, and check that the partitions are the same.

    communities.py PEERS [--students 709 7000] [--seed N] [--runs 3]

PEERS is the folder with make_course.py and communities.py. The runs alternate between the programs, and each figure
is a median. The peer's time is from counts to communities, also where it is set beside our whole command. Ours for
that step is the best of a few repeats in one process. Above 10,000 students only our command runs.
With --runs 0 it only checks the results, and fails if they differ.
"""

import argparse
import csv
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from compare import Run, build, run

# The peer needs about 70 bytes for each pair of students.
MOST_FOR_PEER = 10_000


def partition(path: Path) -> set[frozenset[str]]:
    """The communities as sets of students, whatever their numbers. Unplaced students are left out."""
    groups = defaultdict(set)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if row["community"]:
                groups[row["community"]].add(row["student"])
    return set(map(frozenset, groups.values()))


def last_line_seconds(finished: Run) -> float:
    return float(re.findall(r"[0-9]+\.[0-9]+", finished.output.strip().splitlines()[-1])[0])


def show(label: str, ours: float, theirs: float, unit: str) -> None:
    print(f"  {label:<21} {ours:>9.4g} {unit:<2}  peer {theirs:>7.4g} {unit:<2}  {theirs / ours:5.1f} times")


def compare(peers: Path, students: int, seed: int, runs: int, scratch: Path) -> None:
    binary = build(*(["--release"] if runs else []), "--bin", "engagement")
    course = scratch / "course"
    print(run(sys.executable, peers / "make_course.py", course, str(students), str(seed)).output.strip())
    os.sync()
    command: list[str | Path] = [binary, "communities", course / "course.toml", "--out", scratch / "ours"]
    if students > MOST_FOR_PEER:
        alone = run(*command)
        print(f"  whole command {alone.seconds:.4g} s, {alone.megabytes:.0f} MB; not compared")
        return
    ours: list[Run] = []
    theirs: list[Run] = []
    for _ in range(max(runs, 1)):
        ours.append(run(*command))
        theirs.append(run(sys.executable, "-B", peers / "communities.py", course, scratch / "theirs.csv"))
    if partition(scratch / "ours" / "communities.csv") != partition(scratch / "theirs.csv"):
        sys.exit(f"the partitions differ (seed {seed})")
    print(f"  the partitions are the same (seed {seed})")
    if runs:
        bench = build("--release", "--bench", "communities")
        step = median(last_line_seconds(run(bench, course / "course.toml")) for _ in range(runs))
        their_step = median(map(last_line_seconds, theirs))
        show("counts to communities", step, their_step, "s")
        show("whole command", median(r.seconds for r in ours), their_step, "s")
        show("peak memory", median(r.megabytes for r in ours), median(r.megabytes for r in theirs), "MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--students", type=int, nargs="+", default=[709, 7000])
    parser.add_argument("--seed", type=int, default=int(time.time()), help="the default is a fresh one")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    # These would keep the peer's OpenBLAS from choosing its fastest kernels.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    for students in arguments.students:
        with tempfile.TemporaryDirectory() as scratch:
            compare(arguments.peers, students, arguments.seed, arguments.runs, Path(scratch))


if __name__ == "__main__":
    main()
