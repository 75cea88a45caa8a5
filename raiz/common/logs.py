import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Logs where an exception happened and its type, never its text, which may quote a patient or a secret."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")

    def formatException(self, ei: Any) -> str:
        kind, _, frames = ei
        return "".join(["Traceback:\n", *traceback.format_tb(frames), getattr(kind, "__qualname__", "")])
