from zoneinfo import ZoneInfo

import pytest

from raiz.imports.jobs import on_disk
from raiz.imports.readers import reader_for
from raiz.imports.readers.items import Found, ImportQuestion, ReadOptions, Skipped
from raiz.imports.readers.source import SourceFile


class Reading:
    def __init__(self, items):
        self.questions = {item.key: item for item in items if isinstance(item, ImportQuestion)}
        self.open = [key for key, question in self.questions.items() if question.answer is None]
        self.bodies = [item.body for item in items if isinstance(item, Found)]
        self.skipped = {item.place.line: item for item in items if isinstance(item, Skipped)}
        self.bad = [line for line, item in self.skipped.items() if item.is_bad]
        self.messages = [message for body in self.bodies for message in body["messages"]]
        self.texts = [[message["text"] for message in body["messages"]] for body in self.bodies]


@pytest.fixture(scope="session")
def read():
    """`read(name, text or bytes, answers)` is what the readers make of that file, in Bogotá."""

    def read(name, content, answers=None):
        with on_disk([content.encode() if isinstance(content, str) else content]) as file:
            source = SourceFile(file, name)
            return Reading(
                list(reader_for(source).read(source, ReadOptions(ZoneInfo("America/Bogota"), answers or {})))
            )

    return read
