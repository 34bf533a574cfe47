"""One person's data as at one time, which is all that an analysis may see."""

import hashlib
import logging
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Any

import msgspec

from agent.errors import Failure
from agent.settings import Settings
from agent.store import results
from agent.store.database import Store
from agent.store.people import Person
from models.onnx_model import FitError, Model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    """Only data from before `at` counts. Models are stored only by a `live` snapshot, of the present."""

    store: Store
    settings: Settings
    person: Person
    at: float
    live: bool = False

    def local(self, time: float) -> datetime:
        return datetime.fromtimestamp(int(time), self.person.zone)

    @property
    def age(self) -> float | None:
        return self.person.age(self.local(self.at).date())

    def model(self, name: str, span: tuple[float, float], fit: Callable[..., Model], *data: Any) -> Model:
        """`fit(*data)`, unless the stored model came of the same data or the fit fails."""
        if not self.live:
            return fit(*data)
        fingerprint = hashlib.sha256(pickle.dumps((version("cardiod"), data))).hexdigest()
        stored = results.model(self.store, self.person, name)
        last_good = _load(stored) if stored else None
        if stored and last_good and stored.fingerprint == fingerprint:
            return last_good
        try:
            model = fit(*data)
        except (FitError, ValueError, ArithmeticError) as error:  # a singular matrix is a ValueError
            if last_good is None:
                raise Failure(f"The {name} model could not be fitted: {error}.") from error
            log.warning("The %s model could not be fitted (%s); the last good one stays.", name, error)
            return last_good
        inputs, details = (msgspec.json.encode(each).decode() for each in (model.inputs, model.details))
        results.save_model(
            self.store,
            self.person,
            results.StoredModel(name, fingerprint, *span, inputs, details, model.graph),
        )
        return model


def _load(stored: results.StoredModel) -> Model | None:
    """None for one that this ONNX Runtime refuses, which is then simply fitted again."""
    model = Model(stored.onnx, msgspec.json.decode(stored.details))
    try:
        return model if model.inputs == msgspec.json.decode(stored.inputs) else None
    except FitError:
        return None
