"""The Spark job, on a cluster of two executors on this machine."""

import os
import subprocess
import sys
from pathlib import Path

from conftest import BINARY, COURSES, ROOT, engagement


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("*/course=*/*.parquet")}


def test_spark_gives_the_result_of_one_machine(site, tmp_path):
    # Twelve files, so that ties cross files and `part-10` follows `part-9`. One more course has no times.
    (tmp_path / "site").mkdir()
    broken = site.head(5).assign(course="Broken", time=site["time"].head(0))
    size = len(site) // 11 + 1
    for number, part in enumerate([*(site[first : first + size] for first in range(0, len(site), size)), broken]):
        part.astype({"time": "datetime64[us]"}).to_parquet(tmp_path / f"site/part-{number}.parquet", index=False)
    site[["course", "student"]].drop_duplicates().assign(grade=50).to_csv(tmp_path / "roster.csv", index=False)
    (tmp_path / "site.toml").write_text('log = "site"\nsession_gap_minutes = 30\n[roster]\nfile = "roster.csv"\n')
    engagement("metrics", tmp_path / "site.toml", "--out", tmp_path / "alone", "--format", "parquet", code=1)

    cluster = ["--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false"]
    job = [ROOT / "spark/engagement_spark.py", "site", "cluster", "--binary", BINARY, "--settings", "site.toml"]
    tools = Path(sys.executable).parent
    environment = {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PATH": f"{tools}:{os.environ['PATH']}",
    }
    done = subprocess.run(
        [tools / "spark-submit", *cluster, *job],
        cwd=tmp_path,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == 1 and "Broken: error" in done.stdout, done.stdout[-5000:]
    assert len(files(tmp_path / "alone")) == 2 * len(COURSES)
    assert files(tmp_path / "cluster") == files(tmp_path / "alone")
