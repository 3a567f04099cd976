"""Run the benchmarks, and write each one's table into docs/performance.md as soon as it is done.

PEERS is the folder with the peers' scripts, with the reference data in ../data. TOOLS is the folder that its
`setup.sh TOOLS torch` filled; TOOLS/py also needs benches/requirements.txt.
"""

import argparse
import importlib
import os
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from harness import ROOT, Bench

PAGE = ROOT / "docs/performance.md"
# Each section's function. Its module is imported only if it runs, so no section needs another's packages.
USUAL = {
    "metrics": "metrics.measure",
    "readers": "readers.measure",
    "models": "models.measure",
    "tuner": "tuner.measure",
    "communities": "communities.measure",
    "sequences": "sequences.measure",
    "forum": "forum.measure",
    "lstm": "lstm.measure",
    "institution": "institution.measure",
    "service": "institution.measure_service",
    "library": "growth.measure_library",
    "commands": "growth.measure_commands",
}
SLOW = {
    "large-class": "communities.measure_large_class",
    "spark": "institution.measure_spark",
    "builds": "builds.measure",
    "transformer": "transformer.measure",
    "search": "tuner.measure_search",
}
SECTIONS = USUAL | SLOW


def publish(section: str, text: str) -> None:
    markers = re.compile(f"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, count = markers.subn(lambda found: f"{found[1]}\n{text}\n\n{found[2]}", PAGE.read_text("utf-8"))
    if count != 1:
        raise LookupError(f"{PAGE} must have `<!-- {section} -->` once, and then `<!-- end -->`")
    PAGE.write_text(page, "utf-8")


def succeeds(section: str, bench: Bench) -> bool:
    """Run one section. A failure leaves its table as it was, and does not stop the others."""
    began, (module, function) = time.perf_counter(), SECTIONS[section].split(".")
    print(f"\n## {section}", flush=True)
    try:
        text = getattr(importlib.import_module(module), function)(bench)
        print(f"{text}\n({time.perf_counter() - began:.0f} s)", flush=True)
        if not bench.is_trial and not bench.only:
            publish(section, text)
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        return False
    return True


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path, metavar="PEERS")
    parser.add_argument("tools", type=Path, metavar="TOOLS")
    names = f"by default {', '.join(USUAL)}; only when named, {', '.join(SLOW)}"
    parser.add_argument("sections", nargs="*", metavar="SECTION", default=list(USUAL), help=names)
    parser.add_argument("--seed", type=int, default=int(time.time()), help="the default is a fresh one")
    runs = "the most repeats; 0 only checks the results, on small inputs with the debug build, and writes nothing"
    parser.add_argument("--runs", type=int, default=5, help=runs)
    only = "time only the features and commands whose name holds this, and write nothing"
    parser.add_argument("--only", default="", metavar="NAME", help=only)
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(unknown)}; use {', '.join(SECTIONS)}")
    return arguments


def main() -> None:
    arguments = parse()
    peers, tools = arguments.peers.resolve(), arguments.tools.resolve()
    # These would keep the peers' OpenBLAS from choosing its fastest kernels.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    os.environ.update(PYTHONDONTWRITEBYTECODE="1", PYTHONWARNINGS="ignore")
    python = tools / "py/bin/python"
    if python.exists() and Path(sys.executable).parent.resolve() != python.parent.resolve():
        os.execv(python, [python, *sys.argv])
    print(f"seed {arguments.seed}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(peers, tools, Path(scratch), arguments.seed, arguments.runs, arguments.only)
        bench.program("engagement")  # Builds before any clock runs.
        failed = [section for section in arguments.sections if not succeeds(section, bench)]
    if failed:
        sys.exit(f"failed with the seed {arguments.seed}: {', '.join(failed)}")


if __name__ == "__main__":
    main()
