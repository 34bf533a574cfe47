"""How often personal advice is given for no reason, and how often it names the right habit first."""

import numpy as np

from models.pressure import evidence
from models.pressure.habits import FACTORS
from tests.support.cohorts import PLANTED, SIMULATORS

PEOPLE = 300  # their seeds played no part in choosing the threshold


def ever_advised(subject):
    """At any time in the 90 days: as they are, and with an unexplained drop on day 60."""
    known = subject.features()
    return [evidence.weigh(each.sittings, known).given.any() for each in (subject, subject.dropped(12))]


def first_advised(subject):
    found = evidence.weigh(subject.sittings, subject.features())
    return list(FACTORS)[(found.share[-1] * found.given[-1]).argmax()] if found.given[-1].any() else None


def main():
    print(f"{PEOPLE} people a figure")
    for simulator in SIMULATORS:
        steady, dropped = np.mean([ever_advised(simulator(seed)) for seed in range(PEOPLE)], axis=0)
        print(f"{simulator.__name__}: false advice {steady:.1%}, with a drop of 12 mmHg {dropped:.1%}")
        for effect in (2, 3, 4):
            habits = {seed + PEOPLE * effect: PLANTED[seed % 3] for seed in range(PEOPLE)}
            right = [first_advised(simulator(seed, effect, habit)) == habit for seed, habit in habits.items()]
            print(f"  right habit first at {effect} mmHg per SD: {np.mean(right):.1%}", flush=True)


if __name__ == "__main__":
    main()
