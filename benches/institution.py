"""`engagement metrics` on a site-wide Parquet log beside polars and DuckDB, whose scores must be the same."""

import importlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import ROOT, Bench, Failure, Run, duration, goal, memory, new_process, run, table, versus

# Millions of events, and courses.
SITES, TRIAL = [(10, 500), (100, 500)], [(1, 5)]
SPARK_SITES = [(2, 10), (10, 50)]
PEERS = {"polars": "polars", "duckdb": "DuckDB"}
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
    """Raise unless the courses' students have the same scores.

    The peers lack our rule that an account which never views anything is no student, and one such account can move its
    course's IDF scale. So one course in a hundred may have fewer students here, and is then compared without IDF.
    """
    paths, with_fewer = list(theirs.glob("*/students.csv")), 0
    for path in paths:
        expected = pl.read_csv(path, infer_schema_length=None).sort("student")
        found = pl.read_csv(ours / path.relative_to(theirs), infer_schema_length=None).sort("student")
        if len(found) < len(expected):
            with_fewer += 1
            expected = expected.join(found, on="student", how="semi").sort("student").drop("idf")
        values = [table.select(expected.columns[1:]).cast(pl.Float64).to_numpy() for table in (found, expected)]
        agree = len(found) == len(expected) and np.allclose(values[0], values[1], rtol=1e-6, atol=1e-6, equal_nan=True)
        if not agree or 100 * with_fewer > len(paths):
            raise Failure(f"{path} differs")


def from_scratch(bench: Bench, course: Path, out: Path) -> Run:
    """Courses that are already in `out` would be skipped."""
    shutil.rmtree(out, ignore_errors=True)
    return bench.command("metrics", course, "--out", out)


def compare(bench: Bench, course: Path, is_large: bool) -> Iterator[list[str]]:
    our_out, their_out = course.parent / "ours", course.parent / "theirs"
    ours = bench.typical(from_scratch, bench, course, our_out)
    events = pq.read_metadata(course.with_suffix(".parquet")).num_rows
    our_memory = memory(ours.megabytes) + (f" ({goal('under 1 GB', ours.megabytes < 1024)})" if is_large else "")
    for peer, name in PEERS.items():
        shutil.rmtree(their_out, ignore_errors=True)
        theirs = run(sys.executable, ROOT / "benches/site_peers.py", bench.peers, peer, course, their_out)
        check(our_out, their_out)
        times = versus(ours.seconds, theirs.own_total, 3 if is_large else None)
        row = [f"{events / 1e6:.0f} M", course.stem, name, *times, our_memory, memory(theirs.megabytes)]
        print(*row, sep="; ", flush=True)
        yield row


@contextmanager
def made_site(bench: Bench, millions: int, courses: int) -> Iterator[Path]:
    site = bench.scratch / f"site-{millions}-{courses}"
    site.mkdir()
    # It takes gigabytes, which only a process that ends gives back.
    with new_process() as worker:
        worker.submit(make_site, bench.peers, site, millions, courses, bench.seed).result()
    os.sync()
    yield site
    shutil.rmtree(site)


def measure(bench: Bench) -> str:
    rows = []
    for size in TRIAL if bench.is_trial else SITES:
        with made_site(bench, *size) as site:
            rows += [row for order in ORDERS for row in compare(bench, site / f"{order}.toml", size == SITES[-1])]
    return table(["Events", "Order", "Peer", "engagement", "Peer's", "Ratio", "Target", "Memory", "Peer's"], rows)


def measure_spark(bench: Bench) -> str:
    tools, rows = Path(sys.executable).parent, []
    submit = [
        "env",
        f"PYSPARK_PYTHON={sys.executable}",
        "SPARK_LOCAL_IP=127.0.0.1",
        f"PATH={tools}:{os.environ['PATH']}",
    ]
    submit += ["spark-submit", "--master", "local-cluster[2,1,2048]", "--conf", "spark.ui.enabled=false"]
    for millions, courses in TRIAL if bench.is_trial else SPARK_SITES:
        with made_site(bench, millions, courses) as site:
            course = site / "interleaved.toml"
            alone = bench.command("metrics", course, "--format", "parquet", "--out", site / "alone")
            job = [ROOT / "spark/engagement_spark.py", course.with_suffix(".parquet"), site / "cluster"]
            cluster = run(*submit, *job, "--binary", bench.program("engagement"), "--settings", course)
        rows.append([f"{millions} M", str(courses), duration(alone.seconds), duration(cluster.seconds)])
    return table(["Events", "Courses", "The command alone", "Spark, two executors"], rows)


def measure_service(bench: Bench) -> str:
    rows, service = [], bench.build("--bin", "engagement", "--example", "service")["service"]
    for students in bench.classes:
        found = run(service, students)
        new, total, taken = (found.figures(pattern)[-1] for pattern in ("{} new", "{} in all", "in {} ms"))
        rows.append([f"{students:,}", f"{new:,.0f}", f"{total:,.0f}", duration(taken / 1000)])
    return table(["Students", "New events", "Events in all", "Adding them and rescoring"], rows)
