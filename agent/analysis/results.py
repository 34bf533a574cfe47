"""What all results have in common."""

from typing import Literal

import msgspec


class Estimate(msgspec.Struct, frozen=True):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, value: float, low: float, high: float) -> Estimate:
        return cls(round(float(value), 1), round(float(low), 1), round(float(high), 1))


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """`needs` says what is missing when there is not enough data."""

    status: Literal["ok", "not_enough_data"] = "ok"
    needs: str | None = None
