"""Run `engagement metrics` on every course of a site-wide Parquet log, across a Spark cluster.

    spark-submit engagement_spark.py LOG OUT [--binary engagement] [--settings site.toml] [--all]

LOG and OUT are paths or URIs that every executor can reach. OUT gets the tables of
`engagement metrics LOG --format parquet`, as TABLE/course=NAME/part-0.parquet. It needs Spark 4 and pyarrow.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import uuid
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import fs
from pyspark import SparkFiles
from pyspark.sql import SparkSession
from pyspark.sql import functions as f

# A shuffle loses the order of the rows, which decides between clicks in the same second. These columns keep it.
ORDER = ["_path_length", "_path", "_row"]
# The columns that name the course in each kind of log.
COURSE_COLUMNS = [["code_module", "code_presentation"], ["courseid"], ["course"]]


@dataclass(frozen=True)
class Job:
    """What an executor needs to run one course."""

    out: str
    binary: str
    # The text of a course file, the name that it gives the log, and the other files that it names.
    settings: str
    log: str
    files: list[str]
    flags: list[str]

    def __call__(self, events: pa.Table) -> pa.Table:
        name = pc.min(events["_course"]).as_py()
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "course.toml").write_text(self.settings)
            for file in self.files:
                (folder / file).symlink_to(SparkFiles.get(file))
            events = events.sort_by([(column, "ascending") for column in ORDER])
            pq.write_table(events.drop_columns([*ORDER, "_course", "_key"]), folder / self.log)
            command = [SparkFiles.get(self.binary), "metrics", "course.toml", f"--course={name}", *self.flags]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            for table in (folder / "results").glob("*.parquet") if done.returncode == 0 else []:
                self.publish(table, name)
        error = None if done.returncode == 0 else done.stderr.strip() or f"ended with {done.returncode}"
        return pa.table({"course": [name], "error": pa.array([error], pa.string())})

    def publish(self, table: Path, course: str) -> None:
        """Copy a table into place, where it appears whole or not at all."""
        system, root = fs.FileSystem.from_uri(self.out)
        value = quote(course, safe="").replace(".", "%2E").replace("~", "%7E")
        folder = f"{root}/{table.stem}/course={value}"
        system.create_dir(folder)
        hidden = f"{folder}/.writing-{uuid.uuid4()}"
        fs.copy_files(str(table), hidden, destination_filesystem=system)
        system.move(hidden, f"{folder}/part-0.parquet")


def run(
    spark: SparkSession, log: str, out: str, binary: Path, settings: Path | None, flags: list[str]
) -> dict[str, str]:
    """Run every course, and return the errors of those that failed."""
    text = settings.read_text(encoding="utf-8-sig") if settings else 'log = "log.parquet"'
    keys = tomllib.loads(text)
    files = [keys["roster"]["file"]] if "roster" in keys else []
    if any(not isinstance(name, str) or Path(name).name != name for name in [keys.get("log"), *files]):
        sys.exit(f"{settings}: `log` and the roster's `file` must each be a plain name, with no folder")
    for path in [binary, *(settings.parent / name for name in files if settings)]:
        spark.sparkContext.addFile(str(path.resolve()))

    # Without these, a folder `course=007` would become course 7, and instants would move with the cluster's zone.
    spark.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", "false")
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    events = spark.read.parquet(log)
    named = [[keys["columns"]["course"]]] if "course" in keys.get("columns", {}) else COURSE_COLUMNS
    present = {column.lower() for column in events.columns}
    columns = next((names for names in named if present.issuperset(map(str.lower, names))), None)
    if columns is None:
        sys.exit(f"{log} has no course column; name it under [columns] in --settings")
    course = f.concat_ws("-", *(f.trim(events[column].cast("string")) for column in columns))
    path = f.col("_metadata.file_path")
    extra = [f.length(path), path, f.col("_metadata.row_index")]
    events = events.withColumns({"_course": course, "_key": f.lower(course), **dict(zip(ORDER, extra, strict=True))})
    # Moodle's course 0 is the site's own pages.
    events = events.where(~f.col("_key").isin(["", "0"] if columns == ["courseid"] else [""]))

    threads = spark.conf.get("spark.task.cpus", "1")
    job = Job(out, binary.name, text, keys["log"], files, ["--format=parquet", f"--threads={threads}", *flags])

    def score(events: pa.Table) -> pa.Table:
        return job(events)

    results = events.groupBy("_key").applyInArrow(score, "course string, error string").collect()
    return {row.course: row.error for row in results if row.error}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("log")
    parser.add_argument("out")
    parser.add_argument("--binary", default="engagement", help="the command, built for the executors' machines")
    parser.add_argument("--settings", type=Path, help="a course file for all the courses; LOG stands in for its log")
    parser.add_argument("--all", action="store_true", help="write every table")
    arguments = parser.parse_args()
    binary = shutil.which(arguments.binary) or sys.exit(f"{arguments.binary} was not found; give it with --binary")
    out = arguments.out if "://" in arguments.out else os.path.abspath(arguments.out)
    spark = SparkSession.builder.appName("engagement").getOrCreate()
    errors = run(spark, arguments.log, out, Path(binary), arguments.settings, ["--all"] * arguments.all)
    spark.stop()
    if errors:
        sys.exit("\n".join(f"{course}: {error}" for course, error in sorted(errors.items())))


if __name__ == "__main__":
    main()
