"""The product's settings, kept away from the developer's data folder, `.env` and model."""

import atexit
import os
import shutil
import tempfile

os.environ["RAIZ_DATA_DIR"] = tempfile.mkdtemp(prefix="raiz-tests-")
atexit.register(shutil.rmtree, os.environ["RAIZ_DATA_DIR"], ignore_errors=True)

from raiz.settings import *  # noqa: E402, F403
from raiz.settings import DATA_DIR, DATABASES  # noqa: E402

OPENAI_API_KEY = OPENAI_BASE_URL = RAIZ_MODEL = RAIZ_JUDGE_MODEL = RAIZ_CUSTOMER_MODEL = ""
RAIZ_TRANSCRIPTION_MODEL = ""
RAIZ_MODEL_ALIASES = {}
RAIZ_WHATSAPP_GRAPH_URL = ""  # No test can reach Meta.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, as in production: runs and live servers reach it from other threads.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
