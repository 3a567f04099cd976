"""Each crate's dependency count and clean build time."""

import sys

from harness import ROOT, Bench, run


def measure(_: Bench) -> str:
    # In a shared target folder, only the first build would be clean.
    found = run("env", "-u", "CARGO_TARGET_DIR", sys.executable, ROOT / ".ci/stranger.py", "--time")
    return "\n".join(line for line in found.output.splitlines() if line.startswith("|"))
