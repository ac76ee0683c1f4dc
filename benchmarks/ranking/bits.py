"""What the pass over bits costs in recall, on a real model's vectors.

    python benchmarks/ranking/bits.py CONVERSATIONS.json… --cache FOLDER

All the turns are in one store. That is too small for the pass, so it is made to run, and to keep the share of the rows
that it keeps of 100,000.
"""

import argparse
import asyncio
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
from bench import bench
from samples import conversations

from remember.model.collection import Distance
from remember.stores.columnar import scan, signs, vectors

LIKE = 100_000


async def main(files: list[Path], cache: Path | None) -> None:
    samples = [sample for file in files for sample in conversations(file)]
    async with bench(cache) as services:
        model = services.embedder
        rows = await model.embed_documents([row["content"] for sample in samples for row in sample.rows])
        asked = await model.embed_queries([each.text for sample in samples for each in sample.questions])
        relevance = (await model.calibration()).relevance
    codes, visible = vectors.Vectors(rows.shape[1]), np.ones(len(rows), np.bool_)
    codes.put(list(range(len(rows))), [row.tobytes() for row in rows])

    def found(query: np.ndarray) -> float:
        search = scan.Scan([(0, codes)], visible, Distance.COSINE, query, 10)
        slots, _ = search.nearest(np.float32(2), lambda some: [row.tobytes() for row in rows[some]])
        return float(np.isin(np.argsort(-(rows @ query))[:10], slots).mean())

    share = signs.rows_kept(LIKE, 10) / LIKE
    with patch.object(scan, "EXACT_UP_TO", 0), patch.object(signs, "rows_kept", lambda count, _: share * count):
        print(f"{len(rows):,} turns, {len(asked):,} questions, {share:.0%} kept. Share of the true ten nearest:")
        print(f"nearText {mean(map(found, asked)):.3f}")
        print(f"searchMemories {mean(found(relevance.direction(each)) for each in asked):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path, help="a folder to keep the vectors in")
    options = parser.parse_args()
    asyncio.run(main(options.files, options.cache))
