"""The work of `engagement metrics` on a site-wide Parquet log, in polars or DuckDB.

    site_peers.py PEERS polars|duckdb COURSE.toml OUT_DIR

PEERS is the folder with metrics_polars.py and metrics_duckdb.py, whose queries are run on each course in turn. It
prints the seconds without start-up.
"""

import importlib
import os
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

TEXTS = ["course", "student", "item", "component", "action"]


def with_polars(log: Path, settings: dict[str, Any], out: Path) -> None:
    peer = importlib.import_module("metrics_polars")
    second = (pl.col("time") - datetime.combine(settings["start"], datetime.min.time())).dt.total_seconds()
    events = pl.scan_parquet(log).select(pl.col(TEXTS).cast(pl.Categorical), second=second).collect(engine="streaming")
    courses = events.partition_by("course", as_dict=True, include_key=False)
    del events

    def score(key: tuple[object, ...]) -> None:
        order = pl.col("student").to_physical().cast(pl.Int64) * 2**32 + pl.col("second")
        own = courses.pop(key).sort(order, maintain_order=True)
        students, weekly = peer.compute(own, settings, own["student"].n_unique())
        (folder := out / str(key[0])).mkdir(parents=True, exist_ok=True)
        students.write_csv(folder / "students.csv")
        weekly.write_csv(folder / "weekly.csv")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(score, list(courses)))


def with_duckdb(log: Path, settings: dict[str, Any], out: Path) -> None:
    peer = importlib.import_module("metrics_duckdb")
    db = duckdb.connect(config={"temp_directory": str(out.parent / "duckdb.tmp")})
    db.execute("SET enable_progress_bar = false")
    db.execute("CREATE MACRO scaled(x, low, high) AS if(high > low, (x - low) / (high - low), 0)")
    # Sorted by course, each course is found without a scan. The queries take the newest row to be the first.
    db.execute(
        """CREATE TABLE site AS
        SELECT course, student, (epoch(time) - epoch($start))::INT AS second, item,
               hash(item, component, action) AS activity, action = 'Quiz attempt submitted' AS quiz
        FROM read_parquet($path, file_row_number = true) ORDER BY course, file_row_number DESC""",
        {"path": str(log), "start": settings["start"]},
    )

    def score(course: str) -> None:
        own = db.cursor()
        own.execute("CREATE TEMP TABLE log AS SELECT * EXCLUDE (course) FROM site WHERE course = ?", [course])
        rules = {"pattern": settings["chapters"]["pattern"], "gap": settings["session_gap_minutes"] * 60}
        own.execute(peer.EVENTS.replace("CREATE TABLE", "CREATE TEMP TABLE"), rules)
        [(last_day, enrolled)] = own.execute("SELECT max(day), count(DISTINCT student) FROM events").fetchall()
        (folder := out / course).mkdir(parents=True, exist_ok=True)
        sizes = {"days": min(settings["weeks"] * 7, last_day + 1), "enrolled": enrolled}
        own.sql(peer.STUDENTS, params=sizes).write_csv(str(folder / "students.csv"))
        own.sql(peer.WEEKLY).write_csv(str(folder / "weekly.csv"))
        own.close()

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(score, [course for (course,) in db.execute("SELECT DISTINCT course FROM site").fetchall()]))


if __name__ == "__main__":
    peers, tool, course_file, folder = sys.argv[1:]
    sys.dont_write_bytecode = True
    sys.path.insert(0, peers)
    course = tomllib.loads(Path(course_file).read_text())
    began = time.perf_counter()
    {"polars": with_polars, "duckdb": with_duckdb}[tool](Path(course_file).parent / course["log"], course, Path(folder))
    print(f"total {time.perf_counter() - began:.3f}")
