"""Time the tuner's fitness function beside scikit-learn's, on one list of candidates.

    tuner.py TABLE.csv [CANDIDATES]

Our search draws the candidates and scores each by 10-fold AUC, with no cache. scikit-learn then scores the same ones
on all cores. Neither time includes start-up or reading the table.
"""

import json
import os
import sys
import time
import warnings
from statistics import mean
from typing import Any

import pandas as pd
from compare import build, run
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier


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


def main() -> None:
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"
    families = [
        json.loads(line) for line in run(build("--release", "--bench", "tuner"), *sys.argv[1:]).output.splitlines()
    ]
    table = pd.read_csv(sys.argv[1])
    x, y = scale(table.drop(columns="y")), table["y"]

    def score(estimators: list[Any]) -> float:
        folds = StratifiedKFold(10, shuffle=True, random_state=1)
        pipeline, grid = Pipeline([("model", estimators[0])]), {"model": estimators}
        search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=folds, refit=False, n_jobs=-1).fit(x, y)
        return float(mean(search.cv_results_["mean_test_score"]))

    score([DecisionTreeClassifier()])  # Starts the worker pool, outside the timing.
    total = 0.0
    for found in families:
        began = time.perf_counter()
        their_auc = score([estimator(found["family"], dict(trial["settings"])) for trial in found["trials"]])
        theirs, ours, auc = time.perf_counter() - began, found["seconds"], mean(t["score"] for t in found["trials"])
        total += theirs
        print(
            f"{found['family']:<9} {ours:6.2f} s  scikit-learn {theirs:6.2f} s  {theirs / ours:5.1f} times"
            f"  mean AUC {auc:.3f} against {their_auc:.3f}",
            flush=True,
        )
    ours = sum(found["seconds"] for found in families)
    print(f"all five  {ours:6.2f} s  scikit-learn {total:6.2f} s  {total / ours:5.1f} times")


if __name__ == "__main__":
    main()
