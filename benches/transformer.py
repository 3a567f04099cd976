"""Times our sentence transformer and Python's on a forum's sentences. Loading the model is not timed.

pip install sentence-transformers
python benches/transformer.py FORUM.csv
"""

import argparse
import csv
import json
import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sentence_transformers import SentenceTransformer

BENCH = ["cargo", "bench", "--quiet", "-p", "engagement-text", "--features", "transformer", "--bench", "transformer"]


def ours(name: str, texts: list[str]) -> float:
    with TemporaryDirectory() as folder:
        file = Path(folder, "texts.json")
        file.write_text(json.dumps(texts))
        return float(subprocess.check_output([*BENCH, "--", name, file], cwd=Path(__file__).parent))


def theirs(name: str, texts: list[str]) -> float:
    model = SentenceTransformer(name, device="cpu")
    model.encode(["A first call is slow."])
    began = time.perf_counter()
    model.encode(texts)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description="Time sentence transformers.")
    parser.add_argument("forum", type=Path, help="a CSV file with a `message` column")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--sentences", type=int, default=3000)
    args = parser.parse_args()
    with args.forum.open(encoding="utf-8-sig", newline="") as file:
        found = (part for row in csv.DictReader(file) for part in re.split(r"(?<=[.!?])\s+", row["message"]))
        texts = list(dict.fromkeys(found))[: args.sentences]
    rust, python = ours(args.model, texts), theirs(args.model, texts)
    print(f"{len(texts)} sentences: ours {rust:.2f} s, sentence-transformers {python:.2f} s, {python / rust:.1f} times")


if __name__ == "__main__":
    main()
