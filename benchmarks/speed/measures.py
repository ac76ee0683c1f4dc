"""Latency, throughput and vector recall."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, median

import numpy as np

from corpus import Corpus, Query
from sides import MIN_TRUST, Message, Side

ROUNDS, REQUESTS_A_ROUND = 6, 20
CLIENTS, SECONDS = 16, 4
RECALL_QUERIES = 50


def _milliseconds(corpus: Corpus, side: Side, queries: list[Query], write_first: bool) -> list[float]:
    connection, times = side.connect(), []
    for query in queries:
        if write_first:
            side.write(corpus.rows(corpus.random, 1)[0]).send(connection)
        message, started = side.read(query), time.perf_counter()
        message.send(connection)
        times.append((time.perf_counter() - started) * 1000)
    return times


def latencies(corpus: Corpus, sides: list[Side], write_first: bool = False) -> dict[str, dict[str, float]]:
    """The sides take turns, so that both meet the same noise. The first round only warms them up."""
    medians = {}
    for name, make in corpus.workloads().items():
        times: dict[str, list[float]] = {side.name: [] for side in sides}
        for _ in range(3 if write_first else ROUNDS + 1):
            queries = [make() for _ in range(REQUESTS_A_ROUND)]
            for side in sides:
                times[side.name] += _milliseconds(corpus, side, queries, write_first)
        medians[name] = {side: median(series[REQUESTS_A_ROUND:]) for side, series in times.items()}
    return medians


def least_latency(corpus: Corpus, side: Side) -> float:
    """A query that searches nothing: HTTP, the key, the policy, and finding the lowest id."""
    return median(_milliseconds(corpus, side, [Query("Get", "limit: 1", "_additional { id }")] * 100, False))


def throughput(corpus: Corpus, side: Side, share_of_writes: float) -> float:
    """Requests a second on an even mix of the workloads."""
    makers = list(corpus.workloads().values())

    def message(number: int) -> Message:
        if corpus.random.random() < share_of_writes:
            return side.write(corpus.rows(corpus.random, 1)[0])
        return side.read(makers[number % len(makers)]())

    def client(script: list[Message]) -> int:
        connection = side.connect()
        for sent, each in enumerate(script):
            if time.perf_counter() > started + SECONDS:
                return sent
            each.send(connection)
        return len(script)

    scripts = [[message(number) for number in range(300)] for _ in range(CLIENTS)]
    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, scripts)) / (time.perf_counter() - started)


def vector_recall(corpus: Corpus, side: Side, as_owner: bool) -> float:
    """The share of the true ten nearest visible rows that a search finds. Measure it before anything is written."""
    targets = corpus.vectors(np.random.default_rng(3), RECALL_QUERIES)
    ids, cosines = [], []
    for chunk in corpus.chunks():
        visible = [row for row in chunk if "deleted_at" not in row and (as_owner or row["trust"] >= MIN_TRUST)]
        ids += [row["id"] for row in visible]
        cosines.append(np.array([row["vector"] for row in visible]) @ targets.T)
    connection, shares = side.connect(), []
    for target, column in zip(targets, np.concatenate(cosines).T, strict=True):
        query = Query("Get", f"nearVector: {{vector: {target.tolist()}}}, limit: 10", "_additional { id }")
        found = set(re.findall(r"[0-9a-f-]{36}", side.read(query).send(connection).decode()))
        shares.append(len(found & {ids[row] for row in np.argpartition(-column, 10)[:10]}) / 10)
    return mean(shares)
