"""An epoch of the LSTM beside PyTorch's, on the same shapes."""

from statistics import median

from harness import Bench, Run, run, table, versus


def epochs(runs: list[Run]) -> list[float]:
    """An epoch's seconds on one thread, and on two."""
    return [median(one.figures("{} ms an epoch")[at] for one in runs) / 1e3 for at in (0, 1)]


def measure(bench: Bench) -> str:
    ours = epochs(bench.repeat(bench.library, "lstm"))
    theirs = epochs(bench.repeat(run, bench.tools / "torch/bin/python", bench.peers / "lstm_torch.py"))
    rows = [
        ["One", *versus(ours[0], theirs[0])],
        ["Two", *versus(ours[1], theirs[1])],
        ["The faster for each", *versus(min(ours), min(theirs), 3)],
    ]
    return table(["Threads", "engagement", "PyTorch", "Ratio", "Target"], rows)
