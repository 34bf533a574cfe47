"""Puts drivers, store, models and broker together."""

import os

import models  # noqa: F401 - it switches ONNX Runtime's telemetry off, for every process of ours

# The arrays here are small: a pool of BLAS threads costs more memory and CPU than it saves.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
