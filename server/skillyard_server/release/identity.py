"""A release's id. Stored traces name it and canary shares follow from it, so its form is fixed."""

import hashlib
from collections.abc import Sequence
from copy import deepcopy

from google.protobuf import text_format
from pydantic_core import to_json

from skillyard_protos.v1.catalog_pb2 import Thresholds
from skillyard_protos.v1.skill_pb2 import Skill
from skillyard_server.labels import Label
from skillyard_server.ranking.config import RankerConfig
from skillyard_server.ranking.rerank.fusion import ENCODER_WEIGHTS
from skillyard_server.release.fitted import Fitted
from skillyard_skills.pack import Pack


def release_id(
    pack: Pack,
    config: RankerConfig,
    thresholds: Thresholds,
    fitted: Fitted,
    labels: Sequence[Label],
    learn: bool,
) -> str:
    """The SHA-256 of a text, and then of each skill's message, cut to 12 digits. The text is

        [[MODELS, FILES, Recipe(...), THRESHOLDS], [ROWS, LEARN, WEIGHTS, TAGGER]]

    Values are Python literals of built-in types, and the words are spelt out here, so no rename
    changes an id. To keep old ids, append a new part only where it is not at its default.
    """
    ranker = (
        f"Recipe(sentence={config.sentence}, sketch={config.maxsim}, keywords={config.keywords}, "
        f"head={config.head}, descriptions={config.descriptions}, hierarchy={config.hierarchy})"
    )
    files, bounds = sorted(pack.files.items()), text_format.MessageToString(thresholds)
    learned: list[object] = [[], False]
    if labels:
        rows = [dict(text=r.text, skill=r.skill, arguments=r.arguments, now=r.now) for r in labels]
        confidences = fitted.encoder_confidence, fitted.confidence
        fits = [dict(bias=each.bias, weights=each.weights) for each in confidences]
        learned = [to_json([rows, *fits]), learn]
    if fitted.weights != ENCODER_WEIGHTS or fitted.tagger:
        learned += [dict(fitted.weights), fitted.tagger]
    text = f"[[{fitted.models!r}, {files}, {ranker}, {bounds}], {learned}]"
    skills = b"".join(map(_hashed_form, pack.skills))
    return hashlib.sha256(text.encode() + skills).hexdigest()[:12]


def _hashed_form(skill: Skill) -> bytes:
    """Without `allow_empty`, which changes no reading, and would change a tools file's old ids."""
    if any(parameter.rules.allow_empty for parameter in skill.inputs):
        skill = deepcopy(skill)
        for parameter in skill.inputs:
            parameter.rules.allow_empty = False
    return skill.SerializeToString(deterministic=True)
