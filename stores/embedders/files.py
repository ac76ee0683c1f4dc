"""Finds a model's files: in a folder, in the Hugging Face cache, or on the hub."""

from pathlib import Path

ONNX_FILES = ("onnx/model.onnx", "model.onnx")
SAFETENSORS = "model.safetensors"
WEIGHTS = (*ONNX_FILES, SAFETENSORS)
SETTINGS_FILES = (
    "tokenizer.json",
    "config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)


def _wanted(revision: str | None) -> tuple[str, ...]:
    """A model is pinned to the file that was measured, though the hub may have others beside it."""
    return (SAFETENSORS,) if revision else WEIGHTS


def weights_file(folder: Path, revision: str | None = None) -> Path | None:
    return next((folder / name for name in _wanted(revision) if (folder / name).is_file()), None)


def cached_folder(model: str, revision: str | None = None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    for name in _wanted(revision):
        if isinstance(cached := try_to_load_from_cache(model, name, revision=revision), str):
            folder = Path(cached).parents[name.count("/")]
            if (folder / "tokenizer.json").is_file():
                return folder
    return None


def fetch_again(model: str, folder: Path) -> None:
    """Replaces the cached files with those of the same revision, so the vectors stay the same."""
    from huggingface_hub import hf_hub_download

    for file in [each for each in folder.rglob("*") if each.is_file()]:
        hf_hub_download(model, file.relative_to(folder).as_posix(), revision=folder.name, force_download=True)


def model_folder(model: str, revision: str | None = None) -> Path:
    """Once a model is cached, the hub is not asked again: that works offline, and keeps the vectors the same."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    if cached := cached_folder(model, revision):
        return cached
    from huggingface_hub import hf_hub_download, list_repo_files

    offered = set(list_repo_files(model, revision=revision))
    weights = next((name for name in _wanted(revision) if name in offered), None)
    if weights is None:
        raise FileNotFoundError(f"it has none of {', '.join(_wanted(revision))}")
    # The weights come last, so that having them means having everything.
    for name in (*SETTINGS_FILES, f"{weights}_data"):
        if name in offered:
            hf_hub_download(model, name, revision=revision)
    return Path(hf_hub_download(model, weights, revision=revision)).parents[weights.count("/")]
