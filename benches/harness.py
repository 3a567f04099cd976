"""What the benchmarks share: building, running and timing programs, made-up courses, and Markdown tables."""

import json
import math
import multiprocessing
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from typing import TypeVar

ROOT = Path(__file__).resolve().parent.parent
# Slow work is not repeated after this many seconds.
PATIENCE = 8

T = TypeVar("T")
Word = str | int | Path


class Failure(Exception):
    """A program failed, or gave another result than its peer."""


@dataclass
class Run:
    """One finished process."""

    seconds: float
    megabytes: float
    output: str

    def figures(self, pattern: str) -> list[float]:
        """The numbers that the program printed where `pattern` has `{}`."""
        found = re.findall(pattern.format("([0-9]+[.0-9]*)"), self.output)
        if not found:
            raise Failure(f"there is no `{pattern}` in:\n{self.output}")
        return [float(figure) for figure in found]

    @property
    def own_total(self) -> float:
        """The seconds that the program itself printed after the word "total"."""
        return self.figures("total {}")[-1]


def new_process() -> ProcessPoolExecutor:
    """A worker that shares no memory or threads with this process."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


# A child's peak memory starts at its parent's, so programs are started by a process that stays small.
launcher = cache(new_process)


def launch(command: list[str], folder: Path | None) -> Run:
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise Failure(f"`{' '.join(command)}` ended with {os.waitstatus_to_exitcode(status)}:\n{output}")
    return Run(time.perf_counter() - began, usage.ru_maxrss / 1024, output)


def run(*command: Word, folder: Path | None = None) -> Run:
    return launcher().submit(launch, [str(word) for word in command], folder).result()


@cache
def build(*arguments: str) -> dict[str, Path]:
    """Build with cargo, and give each executable's path by its target's name, wherever the target folder is."""
    command = ["cargo", "build", "--message-format=json-render-diagnostics", *arguments]
    lines = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    messages = [message for message in map(json.loads, lines) if message.get("executable")]
    return {message["target"]["name"]: Path(message["executable"]) for message in messages}


@dataclass
class Bench:
    """The places and settings of one run of the benchmarks."""

    peers: Path
    tools: Path
    scratch: Path
    seed: int
    runs: int
    only: str

    @property
    def is_trial(self) -> bool:
        """Whether to check that things work and agree, on small inputs and with the debug build."""
        return self.runs == 0

    @property
    def data(self) -> Path:
        return self.peers.parent / "data"

    @property
    def classes(self) -> list[int]:
        """The numbers of students at which the peers are compared."""
        return [300] if self.is_trial else [709, 7000]

    def build(self, *targets: str) -> dict[str, Path]:
        return build(*([] if self.is_trial else ["--release"]), *targets)

    def program(self, name: str) -> Path:
        # With a bench among the targets, cargo picks the features of `cargo test`, and so reuses what that built.
        return self.build("--bin", "engagement", "--bench", "library")[name]

    def command(self, *arguments: Word, folder: Path | None = None) -> Run:
        return run(self.program("engagement"), *arguments, folder=folder)

    def library(self, *arguments: Word) -> Run:
        return run(self.program("library"), *arguments)

    def peer(self, script: str, *arguments: Word) -> Run:
        return run(sys.executable, self.peers / script, *arguments)

    def course(self, students: int) -> Path:
        """The folder of a made-up Moodle export, which all sections share."""
        folder = self.scratch / f"course-{students}"
        if not (folder / "course.toml").exists():
            self.peer("make_course.py", folder, students, self.seed)
            os.sync()
        return folder

    def repeat(self, work: Callable[..., T], *arguments: object) -> list[T]:
        began, results = time.perf_counter(), [work(*arguments)]
        while len(results) < self.runs and time.perf_counter() - began < PATIENCE:
            results.append(work(*arguments))
        return results

    def typical(self, work: Callable[..., Run], *arguments: object) -> Run:
        """The run of median length."""
        runs = sorted(self.repeat(work, *arguments), key=lambda one: one.seconds)
        return runs[(len(runs) - 1) // 2]

    def total(self, work: Callable[..., Run], *arguments: object) -> float:
        """The median of the totals that a program prints."""
        return median(one.own_total for one in self.repeat(work, *arguments))


def rounded(value: float) -> str:
    """Three significant digits, or more before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return "–"
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{rounded(seconds * scale)} {unit}"


def memory(megabytes: float) -> str:
    return f"{megabytes:,.0f} MB"


def goal(text: str, is_met: bool) -> str:
    return text if is_met else f"**{text}: missed**"


def lead(ours: float, theirs: float) -> str:
    return rounded(theirs / ours) if ours <= theirs else f"**{theirs / ours:.2f}: we lose**"


def versus(
    ours: float, theirs: float, target: float | None = None, show: Callable[[float], str] = duration
) -> list[str]:
    """The cells for ours, the peer's, their ratio and its target."""
    return [
        show(ours),
        show(theirs),
        lead(ours, theirs),
        goal(f"{target:g}", theirs / ours >= target) if target else "",
    ]


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    padded = ([*row, *[""] * (len(headings) - len(row))] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *padded])


def growth_table(headings: Sequence[str], times: dict[str, list[float]]) -> str:
    """Times at three sizes, with the growth from the second to the third in bold where it is twice the input's."""

    def row(name: str, seconds: list[float]) -> list[str]:
        small, usual, large = [*seconds, math.nan, math.nan][:3]
        growth = "–" if math.isnan(large / usual) else f"{large / usual:.1f}"
        return [name, *map(duration, (small, usual, large)), f"**{growth}**" if large / usual > 20 else growth]

    return table([*headings, "Growth"], (row(*named) for named in times.items()))
