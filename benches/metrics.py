"""`engagement metrics` beside polars, whose results must be the same."""

import sys
from pathlib import Path

import polars as pl
from harness import Bench, memory, run, table, versus
from polars.testing import assert_frame_equal

# The peer's own figure for this step includes writing its files, which would flatter us.
COMPUTE_ONLY = """
import datetime, pathlib, statistics, sys, time, tomllib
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


def check(ours: Path, theirs: Path) -> None:
    """Raise unless both tables agree to 1e-8. Only ours has rows for students who never clicked."""
    for name, keys, clicks in (("students.csv", ["student"], "events"), ("weekly.csv", ["student", "week"], "clicks")):
        expected = pl.read_csv(theirs / name, infer_schema_length=None).sort(keys)
        found = pl.read_csv(ours / name, infer_schema_length=None).filter(pl.col(clicks) > 0).sort(keys)
        assert_frame_equal(found.select(expected.columns), expected, check_dtypes=False, rel_tol=0, abs_tol=1e-8)


def measure(bench: Bench) -> str:
    rows, our_out, their_out = [], bench.scratch / "metrics", bench.scratch / "metrics-peer"
    for students in bench.classes:
        course = bench.course(students)
        ours = bench.typical(bench.command, "metrics", course / "course.toml", "--out", our_out)
        theirs = bench.typical(bench.peer, "metrics_polars.py", course, their_out)
        check(our_out, their_out)
        events = pl.read_csv(our_out / "students.csv", columns=["events"])["events"].sum()
        name = f"{students:,} students, {float(events) / 1e6:.1f} M events"
        our_step = bench.library("metrics", course / "course.toml").own_total
        their_step = run(sys.executable, "-c", COMPUTE_ONLY, bench.peers, course).own_total
        rows += [
            [name, "Whole command", *versus(ours.seconds, theirs.own_total, 4 if students < 7000 else 5)],
            ["", "Peak memory", *versus(ours.megabytes, theirs.megabytes, 5, memory)],
            ["", "In memory", *versus(our_step, their_step, 20)],
        ]
    return table(["Course", "Measure", "engagement", f"polars {pl.__version__}", "Ratio", "Target"], rows)
