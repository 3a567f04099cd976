"""Time `engagement metrics` on a site-wide Parquet log beside polars and DuckDB, and check that they agree.

    institution.py PEERS [--millions 10 100] [--courses 500] [--seed N] [--runs 3] [--peers polars duckdb] [--keep DIR]

PEERS is the folder with make_course.py and the peers' queries. Each size is timed twice: with the courses one after
another, and interleaved in time order. Ours is the whole process, and the median of the runs; a peer runs once.
"""

import argparse
import importlib
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from compare import ROOT, build, run

ORDERS = ["by course", "interleaved"]
EVENTS_A_STUDENT = 1600
COURSES_A_STUDENT = 4


def make_site(peers: Path, folder: Path, millions: int, courses: int, seed: int) -> None:
    """Write a made-up site in both orders. Courses differ in size, have their own items, and share students."""
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(peers))
    maker, rng = importlib.import_module("make_course"), np.random.default_rng(seed)
    shares = rng.lognormal(0, 0.8, courses)
    sizes = np.maximum(3, np.round(shares / shares.sum() * millions * 1e6 / EVENTS_A_STUDENT)).astype(int)
    people, kinds = max(sizes.max(), sizes.sum() // COURSES_A_STUDENT), maker.catalogue()
    parts = []
    for number, size in enumerate(sizes):
        student, activity, seconds = maker.events(rng, size, *maker.sessions(rng, size)[:3])
        columns = [rng.choice(people, size, replace=False)[student], number * len(kinds) + activity, seconds]
        parts.append(np.stack(columns).astype(np.int32)[:, np.argsort(seconds, kind="stable")])
    events = np.concatenate(parts, axis=1)
    del parts

    codes = pl.DataFrame({"course": [f"C{number:03d}" for number in range(courses)]})
    activities = codes.join(kinds, how="cross", maintain_order="left_right").select(
        "course", item=pl.format("{} ({})", "context", "course"), component="component", action="name"
    )
    texts, names = activities.to_arrow(), pa.array([f"Student {person:06d}" for person in range(people)])
    start = np.datetime64(maker.START, "us")
    for order in ORDERS:
        if order == "interleaved":
            events = events[:, np.argsort(events[2], kind="stable")]
        schema = texts.schema.append(pa.field("student", pa.string())).append(pa.field("time", pa.timestamp("us")))
        with pq.ParquetWriter(folder / f"{order}.parquet", schema, store_schema=False) as writer:
            for first in range(0, events.shape[1], 1 << 20):
                student, activity, seconds = events[:, first : first + (1 << 20)]
                table = texts.take(activity).append_column("student", names.take(student))
                writer.write_table(table.append_column("time", pa.array(start + seconds.astype("timedelta64[s]"))))
        settings = maker.COURSE_TOML.replace("log.csv", f"{order}.parquet")
        (folder / f"{order}.toml").write_text(settings.replace('[roster]\nfile = "roster.csv"', ""))


def check(ours: Path, theirs: Path) -> None:
    """Exit unless every course's students have the same scores."""
    for path in theirs.glob("*/students.csv"):
        expected = pl.read_csv(path, infer_schema_length=None).sort("student")
        found = pl.read_csv(ours / path.relative_to(theirs), infer_schema_length=None).sort("student")
        values = [table.select(expected.columns[1:]).cast(pl.Float64).to_numpy() for table in (found, expected)]
        if len(found) != len(expected) or not np.allclose(values[0], values[1], rtol=1e-6, atol=1e-6, equal_nan=True):
            sys.exit(f"{path} differs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="PEERS")
    parser.add_argument("--millions", type=int, nargs="+", default=[10, 100])
    parser.add_argument("--courses", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peers", nargs="*", default=["polars", "duckdb"])
    parser.add_argument("--keep", type=Path, help="keep the made-up sites here, and use those that are here already")
    arguments = parser.parse_args()
    binary = build("--release", "--bin", "engagement")
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch) / "ours", Path(scratch) / "theirs"
        for millions in arguments.millions:
            site = (arguments.keep or Path(scratch)) / f"{millions}-{arguments.courses}-{arguments.seed}"
            if not (site / f"{ORDERS[-1]}.toml").exists():
                site.mkdir(parents=True, exist_ok=True)
                # A child inherits its parent's peak memory, so the parent must stay small.
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(make_site, arguments.folder, site, millions, arguments.courses, arguments.seed).result()
            for order in ORDERS:
                course, runs = site / f"{order}.toml", []
                for _ in range(arguments.runs):
                    shutil.rmtree(ours, ignore_errors=True)
                    runs.append(run(binary, "metrics", course, "--out", ours))
                seconds, rows = median(one.seconds for one in runs), pq.read_metadata(site / f"{order}.parquet").num_rows
                print(f"{rows:,} events, {order}: {seconds:.2f} s, {max(one.megabytes for one in runs):.0f} MB", flush=True)
                for peer in arguments.peers:
                    shutil.rmtree(theirs, ignore_errors=True)
                    found = run(sys.executable, ROOT / "benches/site_peers.py", arguments.folder, peer, course, theirs)
                    check(ours, theirs)
                    ratio = found.own_total / seconds
                    print(f"  {peer}: {found.own_total:.1f} s, {found.megabytes:.0f} MB; {ratio:.1f} times", flush=True)


if __name__ == "__main__":
    main()
