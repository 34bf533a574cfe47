"""Arrays in; ONNX models and results out. No SQL, and no files of users."""

import os

# onnxruntime reports to its maker unless told otherwise before it is imported.
# Only this package imports it, and Python runs this file before any other of the package.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
