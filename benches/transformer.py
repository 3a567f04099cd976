"""Our sentence transformer beside Python's, on a forum's sentences. TOOLS/torch needs sentence-transformers."""

import csv
import json
import re

from harness import Bench, run, table, versus

from forum import FORUM

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PEER = """
import json, sys, time
from sentence_transformers import SentenceTransformer
model, texts = SentenceTransformer(sys.argv[1], device="cpu"), json.load(open(sys.argv[2]))
model.encode(["A first call is slow."])
began = time.perf_counter()
model.encode(texts)
print("total", time.perf_counter() - began)
"""


def measure(bench: Bench) -> str:
    program = bench.build("--package", "engagement-text", "--features", "transformer", "--bench", "transformer")
    with (bench.data / FORUM).open(encoding="utf-8-sig", newline="") as file:
        found = (part for row in csv.DictReader(file) for part in re.split(r"(?<=[.!?])\s+", row["message"]))
        texts = list(dict.fromkeys(found))[: 20 if bench.is_trial else 3000]
    path = bench.scratch / "sentences.json"
    path.write_text(json.dumps(texts))
    ours = bench.total(run, program["transformer"], MODEL, path)
    theirs = bench.total(run, bench.tools / "torch/bin/python", "-c", PEER, MODEL, path)
    row = [f"{len(texts):,}", *versus(ours, theirs)[:3]]
    return table(["Sentences", "engagement", "sentence-transformers", "Ratio"], [row])
