"""Finds the weights of signals that put each question's evidence among its first hits.

A piece of evidence costs log(1 + rivals / cutoff), where `rivals` sums exp(score - its score) over the other
candidates. So it costs little once it is within the cutoff. With a cutoff of 1 this is softmax regression.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np

from remember.resolvers.search.pool import Scores, Signals

RIDGE = 0.3


@dataclass(frozen=True)
class Case:
    """A question's candidates. `labels` has each one's share of the evidence."""

    group: str
    fold: int
    signals: Signals
    labels: Scores
    cutoff: int = 1


class Problem:
    """All the cases' candidates in one table. Each group counts for as much as `shares` says, whatever its size."""

    def __init__(self, cases: list[Case], shares: dict[str, float]) -> None:
        self.cases, sizes = cases, np.array([len(each.labels) for each in cases])
        self.names = list(dict.fromkeys(name for each in cases for name in each.signals))
        columns = ([each.signals.get(name, 0 * each.labels) for each in cases] for name in self.names)
        self._table = np.array([np.concatenate(column) for column in columns]).T
        self._labels = np.concatenate([each.labels for each in cases])
        self._starts, self._case_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(cases)), sizes)
        self._cutoffs, self._folds = np.array([(each.cutoff, each.fold) for each in cases]).T
        self._groups = np.array([each.group for each in cases])
        worth = np.array([shares[each] / np.sum(self._groups == each) for each in self._groups])
        self._worth = worth / worth.mean()

    def _margins(self, scores: Scores) -> tuple[Scores, Scores]:
        """For each candidate, log(rivals / cutoff), and its own share of its case's rivals."""
        rivals = np.exp(scores) * (self._labels == 0)
        totals = np.add.reduceat(rivals, self._starts)
        return np.log(totals / self._cutoffs)[self._case_of] - scores, rivals / totals[self._case_of]

    def _losses(self, scores: Scores) -> Scores:
        return np.add.reduceat(self._labels * np.logaddexp(0, self._margins(scores)[0]), self._starts)

    def _fit(self, signals: Scores, worth: Scores, weights: Scores) -> Scores:
        """Newton's method, with a step that is halved until it helps."""
        wanted = self._labels > 0
        cases = self._case_of[wanted]
        mass = self._labels[wanted] * worth[cases]

        def loss(at: Scores) -> float:
            return self._losses(signals @ at) @ worth + RIDGE * at @ at / 2

        while True:
            margins, shares = self._margins(signals @ weights)
            means, misses = np.add.reduceat(signals * shares[:, None], self._starts), 1 / (1 + np.exp(-margins[wanted]))
            gaps, pull = means[cases] - signals[wanted], np.bincount(cases, mass * misses, len(worth))
            slope = gaps.T @ (mass * misses) + RIDGE * weights
            curve = (signals.T * (shares * pull[self._case_of])) @ signals - (means.T * pull) @ means
            curve += (gaps.T * (mass * misses * (1 - misses))) @ gaps + RIDGE * np.eye(len(weights))
            step, before = np.linalg.solve(curve, slope), loss(weights)
            if slope @ step < 0.01:
                return weights
            weights = next(at for halved in count() if loss(at := weights - step / 2**halved) <= before)

    def solve(self, names: list[str]) -> tuple[Scores, str]:
        """The weights, and each group's recall and loss in the folds that were left out."""
        signals = self._table[:, [self.names.index(name) for name in names]]
        weights, scores = self._fit(signals, self._worth, np.zeros(len(names))), np.zeros(len(signals))
        for fold in set(self._folds):
            left_out = (self._folds == fold)[self._case_of]
            scores[left_out] = signals[left_out] @ self._fit(signals, self._worth * (self._folds != fold), weights)
        by_case = zip(self.cases, np.split(scores, self._starts[1:]), strict=True)
        recalls = np.array([each.labels[np.argsort(-own)[: each.cutoff]].sum() for each, own in by_case])
        losses, groups = self._losses(scores), {name: self._groups == name for name in self._groups}
        figures = (f"{name} {recalls[own].mean():.3f} {losses[own].mean():.3f}" for name, own in groups.items())
        return weights, "  ".join(figures)
