"""How a model wants to be used: its window, its pooling and its prefixes."""

import re
from dataclasses import dataclass
from pathlib import Path

import orjson

from ...model.base import Json

MAX_WINDOW_LENGTH = 512
_INSTRUCTION = "Represent this sentence for searching relevant passages: "


@dataclass(frozen=True, slots=True)
class Recipe:
    window: int = MAX_WINDOW_LENGTH
    pooled_token: int | None = None  # None for the mean of all tokens
    query_prefix: str = ""
    document_prefix: str = ""


# What the model cards say, for families whose files do not.
FAMILIES = {
    r"\be5-(small|base|large)": Recipe(query_prefix="query: ", document_prefix="passage: "),
    r"\bbge-\w+-en|arctic-embed-(xs|s|m|l)(:|$)|mxbai-embed-large": Recipe(pooled_token=0, query_prefix=_INSTRUCTION),
    r"\bbge-": Recipe(pooled_token=0),
    r"nomic-embed-text": Recipe(query_prefix="search_query: ", document_prefix="search_document: "),
    r"minilm": Recipe(window=256),
}


def read_settings(file: Path) -> Json:
    return orjson.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}


def family_recipe(model: str) -> Recipe:
    name = Path(model).name.lower()
    return next((recipe for pattern, recipe in FAMILIES.items() if re.search(pattern, name)), Recipe())


def _pooled_token(pooling: Json) -> int | None:
    """Older files have a flag for each mode, and newer ones name theirs."""
    if pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls":
        return 0
    return -1 if pooling.get("pooling_mode_lasttoken") or pooling.get("pooling_mode") == "lasttoken" else None


def read_recipe(model: str, folder: Path) -> Recipe:
    """What the model's sentence-transformers files say, and otherwise what is known of its family."""
    usual = family_recipe(model)
    prompts = read_settings(folder / "config_sentence_transformers.json").get("prompts") or {}
    pooling = read_settings(folder / "1_Pooling/config.json")
    window = read_settings(folder / "sentence_bert_config.json").get("max_seq_length") or usual.window
    positions = read_settings(folder / "config.json").get("max_position_embeddings") or window
    return Recipe(
        window=min(window, positions, MAX_WINDOW_LENGTH),
        pooled_token=_pooled_token(pooling) if pooling else usual.pooled_token,
        query_prefix=prompts.get("query") or usual.query_prefix,
        document_prefix=prompts.get("document") or prompts.get("passage") or usual.document_prefix,
    )
