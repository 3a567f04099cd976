"""Time `engagement fit` and `engagement drivers` beside R and scikit-learn.

    models.py PEERS TOOLS [--students 709 7000] [--seed N] [--runs 3] [--models NAME ...]

PEERS is the folder with the peers' scripts, and TOOLS the folder that its setup.sh filled. Each time is a median.
Ours is the whole process, reading and writing included; a peer's is its fit and prediction alone. Our test RMSE is
the mean over five seeds. The scikit-learn peers are too slow to run above 1,000 students.
"""

import argparse
import json
import os
import re
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from compare import build, run

# Each of our models, and its fastest peer: the program and its name for the model.
PEERS = {
    "ridge": ("R", "ridge"),
    "lasso": ("R", "lasso"),
    "elastic-net": ("R", "elastic-net"),
    "forest": ("R", "forest"),
    "gam": ("R", "gam-log"),
    "pcr": ("sklearn", "pcr"),
    "svr-linear": ("sklearn", "svr-linear"),
    "svr-rbf": ("sklearn", "svr-rbf"),
}


def compare(arguments: argparse.Namespace, students: int, scratch: Path) -> None:
    binary, python = build("--release", "--bin", "engagement"), arguments.tools / "py/bin/python"
    course, table, out = scratch / "course", scratch / "table", scratch / "out"
    print(run(python, arguments.peers / "make_course.py", course, str(students), str(arguments.seed)).output.strip())
    run(python, arguments.peers / "metrics_polars.py", course, scratch / "metrics")
    run(python, arguments.peers / "make_table.py", scratch / "metrics", table)
    os.sync()
    programs = {
        "R": (arguments.tools / "r/bin/Rscript", arguments.peers / "models.R"),
        "sklearn": (python, arguments.peers / "models_sklearn.py"),
    }
    for model in arguments.models:
        program, name = PEERS[model]
        if program == "sklearn" and students > 1000:
            continue
        found = re.findall(
            r"([0-9.]+) s, rmse ([0-9.]+)", run(*programs[program], table, *[name] * arguments.runs).output
        )
        theirs, their_rmse = median(float(seconds) for seconds, _ in found), float(found[0][1])
        times, errors = [], []
        for seed in range(1, 6):
            fit = ("fit", table / "train.csv", "--target", "y", "--model", model, "--predict", table / "test.csv")
            times.append(run(binary, *fit, "--seed", str(seed), "--out", out).seconds)
            result = json.loads((out / "result.json").read_text())
            if not result["converged"]:
                raise SystemExit(f"{model} did not converge")
            errors.append(result["test"]["rmse"])
        ours = median(times)
        print(
            f"  {model:<12} {ours:7.3f} s  {program:<7} {theirs:6.2f} s  {theirs / ours:6.1f} times"
            f"  RMSE {mean(errors):.3f} against {their_rmse:.3f}",
            flush=True,
        )
        if model == "gam" and students <= 1000:
            study = run(binary, "drivers", course / "course.toml", "--out", out).seconds
            print(f"  {'drivers':<12} {study:7.3f} s  as long as {study / theirs:.1f} of mgcv's fits", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("tools", type=Path)
    parser.add_argument("--students", type=int, nargs="+", default=[709, 7000])
    parser.add_argument("--seed", type=int, default=int(time.time()), help="the default is a fresh one")
    parser.add_argument("--runs", type=int, default=3, help="of each peer")
    parser.add_argument("--models", nargs="+", choices=PEERS, default=list(PEERS))
    arguments = parser.parse_args()
    # Where they are set, these slow the peers' matrix products.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    print(f"seed {arguments.seed}, {os.cpu_count()} cores")
    for students in arguments.students:
        with tempfile.TemporaryDirectory() as scratch:
            compare(arguments, students, Path(scratch))


if __name__ == "__main__":
    main()
