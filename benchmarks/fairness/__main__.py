"""One user does their worst within the limits, and another's wait and the server's memory are measured.

    python benchmarks/fairness [WORD...]     # only the cases whose names have one of the words

Each case starts a server of its own on loopback, with the model `none` unless it says otherwise. The other user asks
`/live`, reads and writes in turn, and the longest that each took is given in ms. It needs Linux, and exits with 1 if a
wait reaches a second or the server's resident memory 1 GB.
"""

import sys
import tempfile
from pathlib import Path

from cases import CASES
from rig import Rig

MAX_WAIT_SECONDS, MAX_MEGABYTES = 1, 1000


def main(words: list[str]) -> int:
    print(f"{'':46}{'live':>7}{'read':>7}{'write':>7}{'peak MB':>9}  what the heavy user got")
    held = True
    for name, case in CASES.items():
        if not words or any(word in name for word in words):
            with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
                outcome = case(rig)
                wait, peak = max(rig.waits), rig.peak_megabytes()
            waits = "".join(f"{each * 1000:7,.0f}" for each in rig.waits)
            print(f"{name:46}{waits}{peak:9,}  {outcome}", flush=True)
            held &= wait < MAX_WAIT_SECONDS and peak < MAX_MEGABYTES
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
