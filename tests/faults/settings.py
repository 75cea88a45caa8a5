"""For the processes that a test starts: the product's settings, on the database of that test."""

import json
import os

from raiz.settings import *  # noqa: F403

DATABASES = {"default": json.loads(os.environ["TEST_DATABASE"])}
