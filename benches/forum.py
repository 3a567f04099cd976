"""The cohesion network and `engagement forum` beside scikit-learn and igraph, and alone on large forums."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, duration, memory, table, versus

FORUM = "forum/bicycles-meta.csv"
WEEKS, FIRST_POST, OPEN_THREADS = 30, 1_700_000_000, 200
# Posts, threads and authors.
LARGE, TRIAL = [(100_000, 5_000, 3_000), (5_000, 1, 500)], [(200, 10, 20)]
STEPS = {"network": "Cohesion network", "weekly": "Weekly networks", "keywords": "Keywords"}


def dealt(source: Path, posts: int, threads: int, authors: int, seed: int) -> Iterator[list[int | str]]:
    """Rows with the source's texts, each answering the last post of one of the newest threads."""
    with source.open(newline="", encoding="utf-8") as file:
        texts = [(row["subject"], row["message"]) for row in csv.DictReader(file)]
    draw = random.Random(seed)
    latest: dict[int, int] = {}
    yield ["id", "discussion", "parent", "userid", "created", "subject", "message"]
    for index in range(posts):
        newest = 1 + index * threads // posts
        thread = draw.randint(max(1, newest - OPEN_THREADS + 1), newest)
        created = FIRST_POST + index * WEEKS * 7 * 86_400 // posts
        yield [index + 1, thread, latest.get(thread, 0), draw.randint(1, authors), created, *draw.choice(texts)]
        latest[thread] = index + 1


def beside_peer(bench: Bench, forum: Path) -> list[list[str]]:
    theirs = bench.typical(bench.peer, "forum.py", forum)
    [their_network] = theirs.figures("igraph: {} s")
    network, lsa = (bench.library("forum", forum, step).own_total for step in ("network", "lsa"))
    command = bench.typical(bench.command, "forum", forum, "--out", bench.scratch / "forum").seconds
    return [
        ["Cohesion network", *versus(network, their_network, 3)],
        ["The same with LSA, as the peer has it", *versus(lsa, their_network)],
        ["Whole command, beside the peer's process", *versus(command, theirs.seconds, 1)],
        ["Whole command, beside the peer's network", *versus(command, their_network)],
    ]


def at_scale(bench: Bench, forum: Path) -> Iterator[list[str]]:
    large = bench.scratch / "large-forum.csv"
    for sizes in TRIAL if bench.is_trial else LARGE:
        with large.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(dealt(forum, *sizes, bench.seed))
        cells = [f"{size:,}" for size in sizes]
        for step, name in STEPS.items():
            found = bench.library("forum", large, step)
            yield [*cells, name, duration(found.own_total), memory(found.megabytes)]
        found = bench.command("forum", large, "--out", bench.scratch / "forum")
        yield [*cells, "Whole command", duration(found.seconds), memory(found.megabytes)]


def measure(bench: Bench) -> str:
    forum = bench.data / FORUM
    real = table(["Measure", "engagement", "scikit-learn and igraph", "Ratio", "Target"], beside_peer(bench, forum))
    large = table(["Posts", "Threads", "Authors", "Step", "Time", "Peak memory"], at_scale(bench, forum))
    return f"{real}\n\n{large}"
