"""Time the cohesion network and `engagement forum` beside scikit-learn and igraph.

    forum.py PEER FORUM.csv [--runs 5] [--large] [--no-command]

PEER is the script that builds the network in Python. The runs alternate between the programs, and each figure is a
median. A network's time leaves out start-up and reading the file, on both sides. The command is a whole process, page
included, and is set beside both the peer's process and its network alone. --large also deals the forum's texts into
100,000 posts, and into one thread of 5,000, and gives our time and peak memory for those.
"""

import argparse
import csv
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from compare import build, run

WEEKS, FIRST_POST, OPEN_THREADS = 30, 1_700_000_000, 200


def dealt(source: Path, posts: int, threads: int, authors: int) -> Iterator[list[int | str]]:
    """Rows with the source's texts, each answering the last post of one of the newest threads."""
    with source.open(newline="", encoding="utf-8") as file:
        texts = [(row["subject"], row["message"]) for row in csv.DictReader(file)]
    draw = random.Random(1)
    latest: dict[int, int] = {}
    yield ["id", "discussion", "parent", "userid", "created", "subject", "message"]
    for index in range(posts):
        newest = 1 + index * threads // posts
        thread = draw.randint(max(1, newest - OPEN_THREADS + 1), newest)
        created = FIRST_POST + index * WEEKS * 7 * 86_400 // posts
        yield [index + 1, thread, latest.get(thread, 0), draw.randint(1, authors), created, *draw.choice(texts)]
        latest[thread] = index + 1


def beside_peer(peer: Path, forum: Path, bench: Path, command: list[str | Path], runs: int) -> None:
    seconds: dict[str, list[float]] = {}
    for _ in range(runs):
        theirs = run(sys.executable, peer, forum)
        found = {
            "their process": theirs.seconds,
            "their network": float(re.findall(r"igraph: ([0-9.]+) s", theirs.output)[0]),
            "network": run(bench, forum, "network").own_total,
            "network with LSA": run(bench, forum, "lsa").own_total,
        }
        if command:
            found["command"] = run(*command, forum).seconds
        for name, value in found.items():
            seconds.setdefault(name, []).append(value)
    pairs = [(ours, "their network") for ours in seconds if not ours.startswith("their")]
    for ours, peers in pairs + ([("command", "their process")] if command else []):
        our_time, their_time = median(seconds[ours]), median(seconds[peers])
        print(f"{ours:<17} {our_time:6.3f} s  {peers} {their_time:6.3f} s  {their_time / our_time:5.1f} times")


def at_scale(forum: Path, bench: Path, command: list[str | Path], scratch: Path) -> None:
    for posts, threads, authors in ((100_000, 5_000, 3_000), (5_000, 1, 500)):
        large = scratch / "large.csv"
        with large.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(dealt(forum, posts, threads, authors))
        print(f"posts: {posts}, threads: {threads}, authors: {authors}, weeks: {WEEKS}")
        steps: dict[str, list[str | Path]] = {step: [bench, large, step] for step in ("network", "weekly", "keywords")}
        for name, arguments in (steps | ({"command": [*command, large]} if command else {})).items():
            found = run(*arguments)
            print(f"  {name:<9} {found.seconds:6.2f} s  {found.megabytes:5.0f} MB, reading included", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", type=Path)
    parser.add_argument("forum", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--no-command", action="store_true", help="build and time the text crate alone")
    options = parser.parse_args()
    bench = build("--release", "--package", "engagement-text", "--bench", "cohesion")
    with tempfile.TemporaryDirectory() as scratch:
        command: list[str | Path] = []
        if not options.no_command:
            command = [build("--release", "--bin", "engagement"), "forum", "--out", Path(scratch, "out")]
        beside_peer(options.peer, options.forum, bench, command, options.runs)
        if options.large:
            at_scale(options.forum, bench, command, Path(scratch))


if __name__ == "__main__":
    main()
