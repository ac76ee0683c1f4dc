"""A loaded model, which turns one text into one vector."""

import re
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ...model.rows import Vector
from ..embedder import QuestionVectors
from .files import SAFETENSORS, model_folder, weights_file
from .graphs import open_converted, open_session
from .model_config import read_recipe
from .vectors import average, windows


def open_tokenizer(file: Path) -> Callable[..., Any]:
    """Gives its `encode`, which neither pads nor cuts, and reads "[SEP]" in a text as text."""
    tokenizer: Any = Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        return partial(tokenizer.compile().encode, encode_special_tokens=True, padding=None, truncation=None)
    # Before version 1, which transformers does not take.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer.encode


class Encoder:
    """Each window is run alone and on one thread: no padding, and nothing beside it that could change its vector."""

    def __init__(self, model: str, revision: str | None = None, afresh: bool = False) -> None:
        folder = model_folder(model, revision)
        weights = weights_file(folder, revision)
        if weights is None or not (folder / "tokenizer.json").is_file():
            raise FileNotFoundError(f"it needs tokenizer.json, and model.onnx or {SAFETENSORS}")
        self.recipe = read_recipe(model, folder)
        self._tokenize = open_tokenizer(folder / "tokenizer.json")
        self._opening, self._closing = self._special_tokens()
        self._session = open_converted(weights, afresh) if weights.name == SAFETENSORS else open_session(weights)
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def encode(self, text: str, prefix: str) -> Vector:
        opening, tokens = self._opening + self._tokens(prefix), self._tokens(text)
        room = self.recipe.window - len(opening) - len(self._closing)
        return average([self._run(opening + tokens[window] + self._closing) for window in windows(len(tokens), room)])

    def encode_question(self, text: str) -> QuestionVectors:
        """A word's vector is the mean state of its tokens, which compares with a text's only under mean pooling."""
        opening, tokens = self._opening + self._tokens(self.recipe.query_prefix), self._tokens(text)
        if len(opening + tokens + self._closing) > self.recipe.window:
            return QuestionVectors(self.encode(text, self.recipe.query_prefix), {})
        states = self._states(opening + tokens + self._closing)
        whole, pieces = self._pooled(states), re.findall(r"\s*\S+", text.rstrip())
        starts = list(accumulate((len(self._tokens(piece)) for piece in pieces), initial=len(opening)))
        words = {}
        if states.ndim == 2 and self.recipe.pooled_token is None and starts[-1] == len(opening + tokens):
            for piece, start in zip(pieces, starts, strict=False):
                if count := len(self._tokens(piece.rstrip("?!.,;:"))):
                    words[piece.strip()] = states[start : start + count].mean(axis=0) / np.linalg.norm(whole)
        return QuestionVectors(average([whole]), words)

    def _tokens(self, text: str, marked: bool = False) -> list[int]:
        return self._tokenize(text, add_special_tokens=marked).ids

    def _special_tokens(self) -> tuple[list[int], list[int]]:
        bare, marked = self._tokens("a"), self._tokens("a", marked=True)
        start = marked.index(bare[0])
        return marked[:start], marked[start + len(bare) :]

    def _run(self, tokens: list[int]) -> Vector:
        return self._pooled(self._states(tokens))

    def _states(self, tokens: list[int]) -> Vector:
        ids = np.array([tokens], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run([self._output], {name: known[name] for name in self._inputs})
        return np.asarray(outputs[0], np.float32)[0]

    def _pooled(self, states: Vector) -> Vector:
        if states.ndim == 1:
            return states
        return states.mean(axis=0) if self.recipe.pooled_token is None else states[self.recipe.pooled_token]
