import json
import subprocess
import sys

LIBRARY = """
import logging, traceback, warnings
from remember.server.logs import configure_logs
configure_logs("info")
logging.getLogger("library").warning("could not read hidden words")
warnings.warn("unexpected value: hidden words")
try:
    raise ValueError("hidden words")
except ValueError:
    logging.getLogger("uvicorn.error").error(traceback.format_exc())
    logging.getLogger("library").exception("failed on %s", "hidden words")
"""


def test_what_a_library_logs_is_structured_and_quotes_nothing():
    log = subprocess.run([sys.executable, "-c", LIBRARY], capture_output=True, text=True, check=True).stderr
    entries = [json.loads(line) for line in log.splitlines()]
    assert [(each["logger"], each["level"], each.get("error")) for each in entries] == [
        ("library", "warning", None),
        ("py.warnings", "warning", None),
        ("uvicorn.error", "error", None),
        ("library", "error", "ValueError"),
    ]
    assert "hidden" not in log
