"""The models that turn text into vectors: one that runs here, one behind an endpoint, or none."""

from ..embedder import Embedder
from .local import LocalEmbedder
from .none import NoEmbedder

DEFAULT_MODEL = "intfloat/e5-small-v2"
PINNED_REVISIONS = {DEFAULT_MODEL: "ffb93f3bd4047442299a41ebb6fa998a38507c52"}


def open_embedder(model: str, url: str | None = None, api_key: str | None = None) -> Embedder:
    """Nothing is fetched or started until the embedder is loaded."""
    model = model.strip()
    if model.lower() == NoEmbedder.name:
        return NoEmbedder()
    if not url:
        return LocalEmbedder(model, PINNED_REVISIONS.get(model))
    from .endpoint import EndpointEmbedder

    return EndpointEmbedder(model, url, api_key)
