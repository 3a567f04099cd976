"""The tuner's fitness function beside scikit-learn's on one list of candidates, and the whole genetic search."""

import json
import time
import warnings
from statistics import mean
from typing import Any

import pandas as pd
from harness import Bench, duration, goal, table, versus
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

TABLE, CANDIDATES = "tables/dropout.csv", 12


def estimator(family: str, genes: dict[str, str]) -> Any:
    """The scikit-learn estimator for one of our candidates."""
    if family == "logistic":
        return LogisticRegression(solver="liblinear", C=float(genes["c"]), l1_ratio=int(genes["penalty"] == "l1"))
    if family == "adaboost":
        stump = DecisionTreeClassifier(max_depth=int(genes["max_depth"]))
        return AdaBoostClassifier(stump, n_estimators=int(genes["rounds"]), learning_rate=float(genes["rate"]))
    if family == "mlp":
        return MLPClassifier(
            int(genes["hidden"]),
            activation=genes["activation"],
            solver=genes["optimiser"],
            alpha=float(genes["alpha"]),
            max_iter=int(genes["epochs"]),
        )
    tree = {
        "criterion": genes["impurity"],
        "max_depth": int(genes["max_depth"]),
        "min_samples_leaf": int(genes["min_leaf"]),
        "max_features": float(genes["feature_share"]),
        "class_weight": "balanced" if genes["balance"] == "yes" else None,
    }
    return DecisionTreeClassifier(**tree) if family == "tree" else RandomForestClassifier(int(genes["trees"]), **tree)


def measure(bench: Bench) -> str:
    warnings.simplefilter("ignore")
    lines = bench.library("tuner", bench.data / TABLE, 1 if bench.is_trial else CANDIDATES).output.splitlines()
    students = pd.read_csv(bench.data / TABLE)
    x, y = scale(students.drop(columns="y")), students["y"]

    def score(estimators: list[Any]) -> float:
        for seed, found in enumerate(estimators):
            found.set_params(random_state=seed)
        folds = StratifiedKFold(10, shuffle=True, random_state=1)
        pipeline, grid = Pipeline([("model", estimators[0])]), {"model": estimators}
        search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=folds, refit=False, n_jobs=-1).fit(x, y)
        return float(mean(search.cv_results_["mean_test_score"]))

    score([DecisionTreeClassifier()])  # Starts the worker pool, outside the timing.
    rows, our_total, their_total = [], 0.0, 0.0
    for found in map(json.loads, lines):
        began = time.perf_counter()
        their_auc = score([estimator(found["family"], dict(trial["settings"])) for trial in found["trials"]])
        theirs, auc = time.perf_counter() - began, mean(trial["score"] for trial in found["trials"])
        aucs = [goal(f"{auc:.3f}", abs(auc - their_auc) <= 0.01), f"{their_auc:.3f}"]
        rows.append([f"`{found['family']}`", *versus(found["seconds"], theirs), *aucs])
        our_total, their_total = our_total + found["seconds"], their_total + theirs
    rows.append(["All five", *versus(our_total, their_total, 15)])
    return table(["Family", "engagement", "scikit-learn", "Ratio", "Target", "Mean AUC", "scikit-learn's"], rows)


def measure_search(bench: Bench) -> str:
    population, generations = (4, 1) if bench.is_trial else (100, 50)
    budget = ("--population", str(population), "--generations", str(generations))
    ours = bench.command("tune", bench.data / TABLE, "--target", "y", *budget, "--out", bench.scratch / "tune").seconds
    peer = bench.peer("tuner_sklearn.py", bench.data / TABLE, 1 if bench.is_trial else CANDIDATES)
    [hours] = peer.figures("extrapolates to {} h")
    row = [f"{population} × {generations}", duration(ours), goal("1,800 s", ours < 1800), f"{hours:.1f} hours"]
    return table(["Search", "engagement", "Target", "scikit-learn, extrapolated"], [row])
