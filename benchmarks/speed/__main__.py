"""Remember's speed beside a real Weaviate's own GraphQL: the same rows, the same queries, one run.

Remember authenticates a grantee and applies the policy. Weaviate checks nobody, and is sent that filter by hand.
Run it as `python benchmarks/speed URL`. It makes and removes a collection named RememberBenchmark in that Weaviate.
"""

import argparse
import json
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from corpus import Corpus
from measures import latencies, least_latency, throughput, vector_recall
from sides import RememberSide, Side, WeaviateSide


def report(title: str, figures: dict[str, dict[str, float]]) -> None:
    print(f"{title:<34}{'Remember':>10}{'Weaviate':>10}{'ratio':>7}")
    for name, by_side in figures.items():
        ours, theirs = by_side["Remember"], by_side.get("Weaviate")
        print(f"  {name:<32}{ours:>10.3g}" + (f"{theirs:>10.3g}{ours / theirs:>7.2f}" if theirs else ""), flush=True)


def measure(size: int, weaviate_url: str | None) -> dict[str, dict[str, float]]:
    corpus = Corpus(size)
    with ExitStack() as stack:
        ours = RememberSide(
            Path(stack.enter_context(tempfile.TemporaryDirectory())), "REMEMBER_WEAVIATE_URL" in os.environ
        )
        sides: list[Side] = [ours, *([WeaviateSide(weaviate_url, ours.as_owner)] if weaviate_url else [])]
        imports = {side.name: side.load(corpus) for side in sides}
        for side in sides:
            stack.enter_context(side.serving())
        medians = latencies(corpus, sides)
        report(f"{size:,} rows, median ms", medians)
        others = {
            "import, s": imports,
            "one row's id, median ms": {side.name: least_latency(corpus, side) for side in sides},
            "share of the true ten": {side.name: vector_recall(corpus, side, ours.as_owner) for side in sides},
            "requests a second, 16 clients": {side.name: throughput(corpus, side, 0) for side in sides},
            "the same, one write in ten": {side.name: throughput(corpus, side, 0.1) for side in sides},
        }
        report("after a write, median ms", latencies(corpus, sides, write_first=True))
        report("", others | {"peak memory, MB": {"Remember": ours.peak_megabytes()}})
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weaviate", nargs="?", metavar="URL", help="a running Weaviate; without it, Remember alone")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000], help="how many memories")
    parser.add_argument("--save", type=Path, metavar="FILE", help="add the medians to this JSON file, for plot.py")
    options = parser.parse_args()
    for size in options.sizes:
        medians = measure(size, options.weaviate)
        if options.save:
            saved = json.loads(options.save.read_text()) if options.save.exists() else {}
            options.save.write_text(json.dumps(saved | {str(size): medians}))


main()
