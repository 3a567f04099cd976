"""Every public feature and every command at three sizes."""

import itertools
import math
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from harness import Bench, Failure, Run, duration, goal, growth_table, memory, table
from readers import forms, sample

STUDENTS = [120, 300, 3000]
# Each runs in a folder with the files that `prepare` makes. In a group, a command needs the one before.
COMMANDS = [
    ["inspect log.csv"],
    ["inspect discussion.csv"],
    ["inspect roster.csv"],
    ["metrics new"],
    ["metrics new --all"],
    ["metrics new --all --format parquet"],
    ["metrics new --pseudonymise key"],
    ["metrics site"],
    ["report new"],
    ["report new --full --week 4"],
    ["report site"],
    ["drivers new --week 4"],
    ["risk score new"],
    ["risk train past --week 4 --model risk.json", "risk score new --week 4 --model risk.json"],
    ["risk backtest past new"],
    ["risk backtest past new --paper --at 4 --population 4 --generations 1"],
    ["communities new"],
    ["communities new --stability"],
    ["sequences past --week 4 --save bands.json", "sequences new --model bands.json"],
    ["forum new --no-model"],
    ["forum new --repeats 2"],
    ["tune table.csv --target at_risk --population 4 --generations 2"],
    ["fit table.csv --target grade --model gam --save gam.json", "predict table.csv --model gam.json"],
    ["pseudonymise new --key key"],
    ["identify new --key key"],
]
# The seconds that a real course's report should take.
REPORTS = {"report": 1, "report --full": 15}


def measure_library(bench: Bench) -> str:
    groups: dict[tuple[str, ...], dict[str, list[float]]] = {}
    for line in bench.library("features", bench.only, bench.seed, 1 if bench.is_trial else 3).output.splitlines():
        name, *cells = line.split("\t")
        if not cells:
            print(line, file=sys.stderr)
        elif name.startswith("# "):
            times = groups[name[2:], *cells[:3]] = {}
        else:
            times[name.strip()] = [float(cell) for cell in cells[:3]]
    return "\n\n".join(itertools.starmap(growth_table, groups.items()))


def simulate(bench: Bench, students: int, folder: Path) -> Run:
    return bench.command("simulate", "--students", students, "--cohorts", 2, "--seed", bench.seed, "--out", folder)


def prepare(folder: Path) -> None:
    """Beside the two cohorts in `site`, make a copy of each, the newer one's files, a key and a table."""
    for name, cohort in zip(["past", "new"], sorted(folder.glob("site/*/course.toml")), strict=True):
        shutil.copytree(cohort.parent, folder / name)
    shutil.copytree(folder / "new", folder, dirs_exist_ok=True)
    (folder / "key").write_text("a key that protects made-up students")
    clicks = pl.read_csv(folder / "log.csv", infer_schema=False).pivot(
        "Event context", index="User full name", values="Time", aggregate_function="len"
    )
    roster = pl.read_csv(folder / "roster.csv").select("student", "grade", "at_risk").drop_nulls()
    roster.join(clicks, left_on="student", right_on="User full name").drop("student").write_csv(folder / "table.csv")


def seconds(bench: Bench, command: str, folder: Path) -> float:
    """The least of three runs, or of one that takes over half a second. A failure is reported, and gives NaN."""
    times: list[float] = []
    while len(times) < min(max(bench.runs, 1), 3) and sum(times) < 0.5:
        # Unchanged courses would be skipped.
        shutil.rmtree(folder / "results", ignore_errors=True)
        try:
            times.append(bench.command(*command.split(), folder=folder).seconds)
        except Failure as failure:
            print(f"in {folder.name}: {failure}", file=sys.stderr)
            return math.nan
    return min(times)


def at_size(bench: Bench, students: int) -> Iterator[tuple[str, float]]:
    folder = bench.scratch / f"{students}-students"
    simulated = simulate(bench, students, folder / "site").seconds
    if bench.only in "simulate --cohorts 2":
        yield "simulate --cohorts 2", simulated
    prepare(folder)
    groups = [group for group in COMMANDS if any(bench.only in command for command in group)]
    if bench.only in "inspect":
        groups += [[f"inspect {path.name}"] for path, *_ in forms(sample(folder / "log.csv", students * 100), folder)]
    for command in itertools.chain(*groups):
        yield command, seconds(bench, command, folder)
    shutil.rmtree(folder)


def real_reports(bench: Bench) -> Iterator[list[str]]:
    course, out = bench.data / "moodle-course/course.toml", bench.scratch / "report"
    for command, limit in REPORTS.items():
        if bench.only in command:
            found = bench.typical(bench.command, *command.split(), course, "--out", out)
            target = goal(f"{limit} s", found.seconds <= limit)
            yield [f"`{command}`", duration(found.seconds), target, memory(found.megabytes)]


def measure_commands(bench: Bench) -> str:
    times = defaultdict(list)
    for students in STUDENTS[:1] if bench.is_trial else STUDENTS:
        for command, taken in at_size(bench, students):
            times[f"`{command}`"].append(taken)
    real = table(["On a real course", "Time", "Target", "Peak memory"], real_reports(bench))
    return f"{real}\n\n{growth_table(['Command', *(f'{size:,} students' for size in STUDENTS)], times)}"
