"""Starts ONNX graphs, and keeps those made from safetensors in the form that starts soonest."""

import hashlib
import platform
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import onnxruntime
from platformdirs import user_cache_path

GRAPH_VERSION = 1  # Raise it when `bert.py` writes a different graph.
GRAPH_FILE, WEIGHTS_FILE = "model.onnx", "weights"


def open_session(graph: Path | bytes, save_in: Path | None = None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Without this, 8-bit products overflow on processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    if save_in:
        # The last level is for one kind of processor. Weights in a file of their own are mapped, not read.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(save_in / GRAPH_FILE)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", WEIGHTS_FILE)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _keep(graph: bytes, kept: Path) -> None:
    kept.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=kept.parent) as folder:
        (draft := Path(folder, kept.name)).mkdir()
        open_session(graph, save_in=draft)
        draft.rename(kept)


def open_converted(weights: Path, afresh: bool) -> onnxruntime.InferenceSession:
    """Converting takes seconds and much memory, so the graph is kept where there is a cache to write to."""
    state = weights.stat()
    runtime = GRAPH_VERSION, onnxruntime.__version__, platform.machine()
    identity = ascii((*runtime, str(weights.resolve()), state.st_size, state.st_mtime_ns))
    kept = user_cache_path("remember") / hashlib.sha256(identity.encode()).hexdigest()[:32]
    if afresh:
        shutil.rmtree(kept, ignore_errors=True)
    elif kept.is_dir():
        try:
            return open_session(kept / GRAPH_FILE)
        except Exception:  # The runtime's errors share no narrower class.
            return open_converted(weights, afresh=True)
    from .bert import bert_as_onnx

    graph = bert_as_onnx(weights)
    with suppress(Exception):
        _keep(graph, kept)
    return open_session(graph)
