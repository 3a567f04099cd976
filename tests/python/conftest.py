"""Tests that need other programs: `pytest tests/python`, after `cargo build`."""

import subprocess
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / "target/debug/engagement"
# Names that are no good as folders, or that look like numbers.
COURSES = ["Maths", "007", "a/b=c 100%", "Café & <b>"]


def engagement(*arguments, code=0):
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stderr
    return done.stderr


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The events of four made-up courses that share their students, in time order, with many ties."""
    folder, logs = tmp_path_factory.mktemp("site"), []
    for seed, course in enumerate(COURSES):
        engagement("simulate", "--students", 25, "--weeks", 6, "--chapters", 4, "--seed", seed, "--out", folder)
        log = pd.read_csv(folder / "log.csv")[::-1]
        log = log[log["User full name"].str.startswith("Student")]
        names = {"User full name": "student", "Event context": "item", "Component": "component", "Event name": "action"}
        time = pd.to_datetime(log["Time"], format="%d/%m/%y, %H:%M:%S").dt.floor("10min")
        logs.append(log[list(names)].rename(columns=names).assign(time=time, course=course))
    return pd.concat(logs).sort_values("time", kind="stable", ignore_index=True)
