"""How far a memory's meaning speaks for each template.

Models differ in what similarity means "alike", so none is fixed here: a ridge regression is fitted to the examples'
vectors, once for each process, and its output is near 1 for an example's own template and near 0 for the others.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from cachetools import LRUCache

from ...model.rows import Vector
from ...model.templates.built_in import built_in_templates
from ...model.templates.examples import EXAMPLES
from ...model.templates.models import Template
from ...stores.calibration import unit
from ..core.services import Services

RIDGE = 1.0
# A fitted score up to the first says nothing, and one at the second is as sure as meaning alone can be.
UNSURE, SURE = 0.1, 0.3
# Most everyday remarks are near some built-in template, so there meaning alone stays below the default threshold.
MAX_BUILT_IN_CONFIDENCE, MAX_OWN_CONFIDENCE = 0.55, 0.9


@dataclass
class Classifier:
    centre: Vector
    weights: Vector
    described: LRUCache[str, Vector] = field(default_factory=lambda: LRUCache(4096))


@dataclass
class _Fitted:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    by_model: dict[str, Classifier] = field(default_factory=dict)


def _centred(vectors: Vector, centre: Vector) -> Vector:
    """Without what all texts share, which in some models is most of a vector."""
    return unit(unit(vectors) - centre)


async def _fitted(services: Services) -> Classifier:
    fitted, key = services.state.of(_Fitted), services.embedder.name
    async with fitted.lock:
        if key not in fitted.by_model:
            vectors = await services.embedder.embed_probes([text for _, text in EXAMPLES])
            centre = vectors.mean(axis=0)
            points = _centred(vectors, centre)
            wanted = np.array([[id == each for each in built_in_templates()] for id, _ in EXAMPLES], np.float32)
            shares = np.linalg.solve(points @ points.T + RIDGE * np.eye(len(points)), wanted)
            fitted.by_model[key] = Classifier(centre, points.T @ shares.astype(np.float32))
        return fitted.by_model[key]


def _description(template: Template) -> str:
    fields = ", ".join(each.name.replace("_", " ") for each in template.own_fields)
    keywords = ", ".join(template.trigger_keywords)
    return f"{template.template_name}. {template.description or ''} {keywords} {fields}"[:1000]


async def likenesses(services: Services, vectors: Vector, own: Sequence[Template]) -> list[dict[str, float]]:
    """For each vector, a chance from 0 to 1 by template id."""
    likeness = await _fitted(services)
    weights, texts = likeness.weights, [_description(each) for each in own]
    known = {text: likeness.described[text] for text in texts if text in likeness.described}
    if new := [text for text in texts if text not in known]:
        made = await services.embedder.embed_documents(new)
        known |= dict(zip(new, _centred(made, likeness.centre), strict=True))
        likeness.described.update(known)
    # A user's template has its description as its one example, and the fit to one example is this.
    weights = np.column_stack([weights, *(known[text] / (1 + RIDGE) for text in texts)])
    ceilings = np.array([MAX_BUILT_IN_CONFIDENCE] * len(built_in_templates()) + [MAX_OWN_CONFIDENCE] * len(own))
    chances = ceilings * np.clip((_centred(vectors, likeness.centre) @ weights - UNSURE) / (SURE - UNSURE), 0, 1)
    ids = [*built_in_templates(), *(each.id for each in own)]
    return [dict(zip(ids, row, strict=True)) for row in chances.tolist()]
