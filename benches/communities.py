"""The behaviour communities beside numpy and igraph, whose partition must be the same."""

import csv
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import median

from harness import Bench, Failure, duration, goal, memory, table, versus

# The leads wanted from counts to communities, for the whole command, and in memory.
TARGETS = {709: (2, None, None), 7000: (10, 8, 4)}


def partition(path: Path) -> set[frozenset[str]]:
    """The communities as sets of students, whatever their numbers. Unplaced students are left out."""
    groups = defaultdict(set)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if row["community"]:
                groups[row["community"]].add(row["student"])
    return set(map(frozenset, groups.values()))


def measure(bench: Bench) -> str:
    rows, our_out, their_out = [], bench.scratch / "communities", bench.scratch / "communities-peer.csv"
    for students in bench.classes:
        course, targets = bench.course(students), TARGETS.get(students, (None, None, None))
        ours = bench.typical(bench.command, "communities", course / "course.toml", "--out", our_out)
        theirs = bench.repeat(bench.peer, "communities.py", course, their_out)
        if partition(our_out / "communities.csv") != partition(their_out):
            raise Failure(f"the partitions of {students} students differ")
        our_step = bench.library("communities", course / "course.toml").own_total
        their_step = median(one.figures("igraph: {} s")[0] for one in theirs)
        rows += [
            [f"{students:,}", "Counts to communities", *versus(our_step, their_step, targets[0])],
            ["", "Our whole command, beside that step", *versus(ours.seconds, their_step, targets[1])],
            ["", "Peak memory", *versus(ours.megabytes, theirs[0].megabytes, targets[2], memory)],
        ]
    return table(["Students", "Measure", "engagement", "numpy and igraph", "Ratio", "Target"], rows)


def measure_large_class(bench: Bench) -> str:
    students = 100 if bench.is_trial else 50_000
    course = bench.course(students)
    ours = bench.command("communities", course / "course.toml", "--out", bench.scratch / "large-class")
    shutil.rmtree(course)
    row = [f"{students:,}", duration(ours.seconds), memory(ours.megabytes), goal("4 GB", ours.megabytes < 4096)]
    return table(["Students", "Whole command", "Peak memory", "Target"], [row])
