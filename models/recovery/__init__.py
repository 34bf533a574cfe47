"""The heart at rest and after effort: variability, recovery, readiness and maximum rate."""
