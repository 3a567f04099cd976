"""Time an epoch of the LSTM beside PyTorch's, on the same shapes.

    lstm.py PEERS [--runs 5]

PEERS is the folder with lstm_torch.py, which this Python must be able to run. The runs alternate between the two
programs, and each figure is a median. Ours includes preparing the data; PyTorch's leaves out its first 100 epochs.
"""

import argparse
import re
import sys
from pathlib import Path
from statistics import median

from compare import build, run


def milliseconds(*command: str | Path) -> list[float]:
    """An epoch's time on one thread, and on two."""
    return [float(found) for found in re.findall(r"([0-9.]+) ms an epoch", run(*command).output)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    program, peer = build("--release", "--bench", "lstm"), arguments.peers / "lstm_torch.py"
    runs = [(milliseconds(program), milliseconds(sys.executable, peer)) for _ in range(arguments.runs)]
    ours, theirs = ([median(pair[side][at] for pair in runs) for at in (0, 1)] for side in (0, 1))
    rows = [("1 thread", ours[0], theirs[0]), ("2 threads", ours[1], theirs[1]), ("best", min(ours), min(theirs))]
    for label, our, their in rows:
        print(f"{label:<9} {our:6.3f} ms  PyTorch {their:6.3f} ms  {their / our:5.1f} times")


if __name__ == "__main__":
    main()
