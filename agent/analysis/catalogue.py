"""The results that are kept for each person and published as retained topics of the same name."""

import time
from collections.abc import Callable

from agent.analysis.advice import advice
from agent.analysis.chart_data import chart_data
from agent.analysis.exercise_test import exercise_test
from agent.analysis.forecast import forecast
from agent.analysis.home_pressure import home_pressure
from agent.analysis.recovery import recovery
from agent.analysis.research import research_analyses
from agent.analysis.snapshot import Snapshot
from agent.settings import Settings
from agent.store import classifiers, page, results
from agent.store.database import Store
from agent.store.people import Person

ANALYSES: dict[str, Callable[[Snapshot], object]] = {
    "blood_pressure": home_pressure,
    "forecast": forecast,
    "advice": advice,
    "recovery": recovery,
    "exercise_test": exercise_test,
}


def refresh(store: Store, settings: Settings, person: Person) -> list[str]:
    """Compute and store them all, then the data of the page's charts, and say which failed."""
    snapshot, failures = Snapshot(store, settings, person, time.time(), live=True), []
    for name, analysis in (ANALYSES | research_analyses(snapshot)).items():
        try:
            results.save(store, person, name, analysis(snapshot))
        except Exception as error:  # noqa: BLE001 - one analysis must not hold back the others
            failures.append(f"{name}: {error!r}.")
    try:
        page.save_chart_data(store, person, chart_data(snapshot))
    except Exception as error:  # noqa: BLE001 - reported like the others
        failures.append(f"charts: {error!r}.")
    classifiers.forget_uninstalled(store)  # one may have been removed while it was running
    return failures
