"""A cross-encoder that runs in this process: it reads a query and a text together, and scores how well they match."""

import asyncio
import os
from collections.abc import Sequence

import numpy as np

from ...fairness.threads import PerUserExecutor
from ...model.errors import Unavailable
from ..reranker import Reranker
from .files import SAFETENSORS, model_folder, weights_file

WINDOW = 512
MAX_QUERY_TOKENS = 128
CHARACTERS_READ = 16 * WINDOW


class _CrossEncoder:
    def __init__(self, model: str) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from .bert import bert_as_onnx
        from .encoder import open_tokenizer
        from .graphs import open_session

        if not (weights := weights_file(folder := model_folder(model))):
            raise FileNotFoundError(f"it needs tokenizer.json, and model.onnx or {SAFETENSORS}")
        self._tokenize = open_tokenizer(folder / "tokenizer.json")
        self._session = open_session(
            bert_as_onnx(weights, scores_pairs=True) if weights.name == SAFETENSORS else weights
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._start, self._end = self._tokenize("", add_special_tokens=True).ids

    def score(self, query: str, text: str) -> float:
        first, second = (self._tokenize(each[:CHARACTERS_READ], add_special_tokens=False).ids for each in (query, text))
        asked = [self._start, *first[:MAX_QUERY_TOKENS], self._end]
        ids = np.array([[*asked, *second[: WINDOW - len(asked) - 1], self._end]], np.int64)
        kinds = (np.arange(ids.size)[None] >= len(asked)).astype(np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": kinds}
        logits = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        return float(np.asarray(logits, np.float32).ravel()[-1])


class LocalReranker(Reranker):
    def __init__(self, model: str) -> None:
        self._name, self._model = model, None
        self._loading = asyncio.Lock()
        self._threads = PerUserExecutor(2, 1)

    async def _loaded(self) -> _CrossEncoder:
        async with self._loading:
            try:
                self._model = self._model or await asyncio.to_thread(_CrossEncoder, self._name)
            except Exception as error:  # The hub, the tokenizer and the runtime share no narrower class.
                cause = str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
                message = f"The reranking model {self._name!r} could not be loaded: {cause}."
                raise Unavailable(f"{message} Check REMEMBER_RERANK_MODEL.") from error
        return self._model

    async def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        model, loop = await self._loaded(), asyncio.get_running_loop()
        return [await loop.run_in_executor(self._threads, model.score, query, text) for text in texts]
