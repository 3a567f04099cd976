"""Parquet as other programs write and read it."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import COURSES, engagement


def tables(log, out, *flags):
    engagement("metrics", log, "--out", out, *flags)
    return {str(path.relative_to(out)): path.read_bytes() for path in out.glob("*/*.csv")}


def as_instants(site):
    return site.assign(time=site["time"].dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC"))


def seconds(site):
    return (as_instants(site)["time"] - pd.Timestamp(0, tz="UTC")) // pd.Timedelta(seconds=1)


WRITERS = {
    "pandas": lambda site, path: site.to_parquet(path, row_group_size=1000),
    "categories": lambda site, path: site.astype({"student": "category"}).to_parquet(path, compression="gzip"),
    "no dictionary": lambda site, path: site.to_parquet(path, use_dictionary=False, compression="lz4"),
    "instants": lambda site, path: as_instants(site).to_parquet(path),
    "int96": lambda site, path: as_instants(site).to_parquet(path, use_deprecated_int96_timestamps=True),
    "unix times": lambda site, path: site.assign(time=seconds(site)).to_parquet(path),
    "float times": lambda site, path: site.assign(time=seconds(site) + 0.5).to_parquet(path),
    "text times": lambda site, path: site.astype({"time": str}).to_parquet(path),
    "date and time": lambda site, path: site.assign(date=site["time"].dt.date, time=site["time"].dt.time).to_parquet(
        path
    ),
    "nested column": lambda site, path: site.assign(tags=[[1, 2]] * len(site))[["tags", *site]].to_parquet(path),
    "polars": lambda site, path: pl.from_pandas(site).write_parquet(path),
    "duckdb": lambda site, path: duckdb.from_df(site).write_parquet(str(path)),
    "hive": lambda site, path: pq.write_to_dataset(pa.Table.from_pandas(site), path, ["course"], use_threads=False),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_any_writer_gives_the_result_of_csv(site, tmp_path, writer):
    site.to_csv(tmp_path / "site.csv", index=False)
    WRITERS[writer](site, tmp_path / "site")
    expected = tables(tmp_path / "site.csv", tmp_path / "csv")
    assert len(expected) == 2 * len(COURSES)
    assert tables(tmp_path / "site", tmp_path / "parquet", "--time-zone", "Asia/Tokyo") == expected


def test_duckdbs_partitions_give_the_result_of_csv(site, tmp_path):
    # DuckDB does not keep the order of a partition's rows, which decides between ties.
    site = site.drop_duplicates(["course", "student", "time"])
    site.to_csv(tmp_path / "site.csv", index=False)
    duckdb.from_df(site).write_parquet(str(tmp_path / "site"), partition_by=["course"])
    assert tables(tmp_path / "site", tmp_path / "parquet") == tables(tmp_path / "site.csv", tmp_path / "csv")


def test_pandas_and_duckdb_open_our_tables_with_the_right_types(site, tmp_path):
    site.to_parquet(tmp_path / "site.parquet")
    roster = site[["course", "student"]].drop_duplicates().assign(grade=lambda rows: range(len(rows)))
    roster.to_parquet(tmp_path / "roster.parquet")
    for kind in ["csv", "parquet"]:
        flags = ["--roster", tmp_path / "roster.parquet", "--all", "--format", kind]
        engagement("metrics", tmp_path / "site.parquet", "--out", tmp_path / kind, *flags)

    students = pd.read_parquet(tmp_path / "parquet/students")
    assert set(students["course"]) == set(COURSES)
    kinds = students.dtypes[["events", "idf", "grade", "last_seen", "on_roster"]]
    assert [str(kind) for kind in kinds] == ["int64", "float64", "float64", "datetime64[us]", "bool"]
    expected = pd.read_csv(tmp_path / "csv/Maths/students.csv", parse_dates=["last_seen"])
    found = students[students["course"] == "Maths"].reset_index(drop=True)
    for column in ["student", "events", "idf", "entropy_cov", "last_seen", "grade"]:
        pd.testing.assert_series_equal(found[column], expected[column], check_dtype=False, rtol=1e-12)

    days = duckdb.read_parquet(str(tmp_path / "parquet/days/*/*.parquet"), hive_partitioning=True, union_by_name=True)
    kinds = dict(zip(days.columns, map(str, days.types), strict=True))
    assert [kinds[name] for name in ["student", "day", "date", "entropy"]] == ["VARCHAR", "BIGINT", "DATE", "DOUBLE"]
    assert dict(days.aggregate("course, sum(clicks)").fetchall()) == site["course"].value_counts().to_dict()


def test_a_damaged_file_is_an_error(site, tmp_path):
    site.to_parquet(tmp_path / "whole.parquet")
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "whole.parquet").read_bytes()[:-100])
    assert "cannot be read as Parquet" in engagement("metrics", tmp_path / "cut.parquet", "--out", tmp_path, code=1)
