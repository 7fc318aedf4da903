"""The small models that search uses: embedders and rerankers."""

import os

# ONNX Runtime reads this as it is imported, and reports to its makers before any call can turn that off.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
