"""`engagement fit` and `engagement drivers` beside R and scikit-learn."""

import json
import sys
from pathlib import Path
from statistics import mean, median

from harness import Bench, Failure, duration, goal, run, table, versus

# Each of our models: its fastest peer, the peer's name for the model, and the lead wanted.
PEERS = {
    "ridge": ("glmnet", "ridge", 5),
    "lasso": ("glmnet", "lasso", 5),
    "elastic-net": ("glmnet", "elastic-net", 5),
    "forest": ("ranger", "forest", 3),
    "gam": ("mgcv", "gam-log", 20),
    "pcr": ("scikit-learn", "pcr", 50),
    "svr-linear": ("libsvm", "svr-linear", 10),
    "svr-rbf": ("libsvm", "svr-rbf", 4),
}
IN_PYTHON = {"scikit-learn", "libsvm"}
# Above this, the peers in Python take minutes.
MOST_STUDENTS = 1000
HEADINGS = ["Students", "Model", "Peer", "engagement", "Peer's", "Ratio", "Target", "Test RMSE", "Peer's"]


def ours(bench: Bench, tables: Path, model: str) -> tuple[float, float]:
    """The median seconds and the mean test RMSE, over some seeds."""
    times, errors, out = [], [], bench.scratch / "fit"
    for seed in range(1, max(bench.runs, 1) + 1):
        fit = ("fit", tables / "train.csv", "--target", "y", "--model", model, "--predict", tables / "test.csv")
        times.append(bench.command(*fit, "--seed", seed, "--out", out).seconds)
        result = json.loads((out / "result.json").read_text())
        if not result["converged"]:
            raise Failure(f"{model} did not converge")
        errors.append(result["test"]["rmse"])
    return median(times), mean(errors)


def theirs(bench: Bench, tables: Path, peer: str, name: str) -> tuple[float, float]:
    """The seconds and the test RMSE. An R peer fits twice in one process, since its first fit loads code."""
    if peer in IN_PYTHON:
        found = run(sys.executable, bench.peers / "models_sklearn.py", tables, name)
    else:
        found = run(bench.tools / "r/bin/Rscript", bench.peers / "models.R", tables, name, name)
    return min(found.figures("{} s, rmse")), found.figures("rmse {}")[0]


def measure(bench: Bench) -> str:
    rows, studies, metrics, tables = [], [], bench.scratch / "models-metrics", bench.scratch / "tables"
    for students in bench.classes:
        course = bench.course(students)
        bench.peer("metrics_polars.py", course, metrics)
        bench.peer("make_table.py", metrics, tables)
        for model, (peer, name, target) in PEERS.items():
            if peer in IN_PYTHON and students > MOST_STUDENTS:
                continue
            (seconds, rmse), (their_seconds, their_rmse) = ours(bench, tables, model), theirs(bench, tables, peer, name)
            errors = [goal(f"{rmse:.3f}", rmse <= 1.03 * their_rmse), f"{their_rmse:.3f}"]
            rows.append([f"{students:,}", f"`{model}`", peer, *versus(seconds, their_seconds, target), *errors])
            if model == "gam" and students <= MOST_STUDENTS:
                study = bench.command("drivers", course / "course.toml", "--out", bench.scratch / "drivers").seconds
                fits = study / their_seconds
                studies.append([f"{students:,}", duration(study), f"{fits:.1f}", goal("under 10", fits < 10)])
    study_headings = ["Students", "`drivers`, all nine models", "In single fits of mgcv", "Target"]
    return f"{table(HEADINGS, rows)}\n\n{table(study_headings, studies)}"
