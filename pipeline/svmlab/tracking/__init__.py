"""Run records on disk, and their copies in MLflow."""

import os
from typing import Any

Record = dict[str, Any]  # a run's run.json
DATABASE = "mlflow.db"  # in outputs/
PATIENCE = 5  # seconds for which a tracking server may be silent

# MLflow reads these as it is imported, and the processes that we start inherit them.
_MLFLOW_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # or it fetches a catalogue from the internet
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",  # the default spends minutes on a server that is down
    "MLFLOW_HTTP_REQUEST_TIMEOUT": str(PATIENCE),
}
for _name, _value in _MLFLOW_DEFAULTS.items():
    os.environ.setdefault(_name, _value)
