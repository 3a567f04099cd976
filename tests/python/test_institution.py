"""Many courses, through the command."""

import subprocess
import time

import pandas as pd
from conftest import BINARY, engagement


def visible(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path: (folder / path).read_bytes() for path in files if not str(path).startswith(".")}


def test_a_killed_run_leaves_whole_files_and_is_taken_up(site, tmp_path):
    copies = [site.assign(course=site["course"] + f" {copy}") for copy in range(10)]
    pd.concat(copies).to_parquet(tmp_path / "site.parquet")
    command = ["report", tmp_path / "site.parquet", "--out"]
    engagement(*command, tmp_path / "whole")
    whole, out = visible(tmp_path / "whole"), tmp_path / "killed"

    with subprocess.Popen([BINARY, *command, out], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list(out.glob(".courses/*.json"))) < 3:
            time.sleep(0.002)
        process.kill()
    left = visible(out)
    assert 0 < len(left) < len(whole)
    assert all(whole[path] == contents for path, contents in left.items())

    assert "that had not changed" in engagement(*command, out)
    assert visible(out) == whole and not list(out.rglob(".writing-*"))
