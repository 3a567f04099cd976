"""The sequence features beside the reading of their log."""

from harness import Bench, table, versus


def measure(bench: Bench) -> str:
    rows = []
    for students in bench.classes:
        found = bench.library("sequences", bench.course(students) / "course.toml")
        [features], [reading] = found.figures("features {}"), found.figures("reading {}")
        rows.append([f"{students:,}", *versus(features, reading, 1 if students == 7000 else None)])
    return table(["Students", "Features", "Reading the log", "Ratio", "Target"], rows)
