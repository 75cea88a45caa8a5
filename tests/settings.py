"""The product's settings, kept away from the developer's data folder, `.env` and model."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(100_000)  # At Python's own 700, looking for garbage takes a seventh of the tests' time.

os.environ["RAIZ_DATA_DIR"] = tempfile.mkdtemp(prefix="raiz-tests-")
atexit.register(shutil.rmtree, os.environ["RAIZ_DATA_DIR"], ignore_errors=True)

from raiz.settings import *  # noqa: E402, F403
from raiz.settings import DATA_DIR, DATABASES, MIDDLEWARE  # noqa: E402

OPENAI_API_KEY = OPENAI_BASE_URL = RAIZ_MODEL = RAIZ_JUDGE_MODEL = RAIZ_CUSTOMER_MODEL = ""
RAIZ_TRANSCRIPTION_MODEL = ""
RAIZ_MODEL_ALIASES = {}
RAIZ_WHATSAPP_GRAPH_URL = ""  # No test can reach Meta.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# It lists every static file for each new client, and starts an event loop for each request. A live server has its own
# way to serve them, and tests/server/test_deployment.py tries this one.
MIDDLEWARE.remove("servestatic.middleware.ServeStaticMiddleware")

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, as in production: runs and live servers reach it from other threads.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
