"""Models in `.model` files and inside streams."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from workbench.documents import Format, validating
from workbench.language import N_
from workbench.models.learners import LEARNERS
from workbench.models.model import Model

MODEL_FORMAT = Format("model", 2)


def _stored(model: Model) -> dict[str, Any]:
    return {"kind": model.learner.key, **model.model_dump(mode="json")}


def _restored(stored: Any) -> Model:
    if isinstance(stored, Model):
        return stored
    if not isinstance(stored, Mapping) or str(stored.get("kind")) not in LEARNERS:
        raise ValueError(N_("it holds no model of a known kind"))
    content = dict(stored)
    learner = LEARNERS[content.pop("kind")].model_validate(content.get("learner"))
    return learner.model_type().model_validate({**content, "learner": learner})


AnyModel = Annotated[Model, PlainValidator(_restored), PlainSerializer(_stored)]


def save_model(model: Model, path: str | PathLike[str]) -> None:
    MODEL_FORMAT.save({"model": _stored(model)}, Path(path))


def load_model(path: str | PathLike[str]) -> Model:
    content = MODEL_FORMAT.load(Path(path))
    with validating(str(path)):
        return TypeAdapter(AnyModel).validate_python(content.get("model"))
