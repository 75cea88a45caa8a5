"""Tells whether a text that a model wrote repeats a patient's data, or the answer to one case."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from evals.cases.inputs import CaseInput
from evals.cases.models import Wording
from evals.checks.masking.mask import LABEL, values_in
from evals.checks.masking.names import find_names, folded, name_words, words_in
from evals.runs.improvements.edits import texts_of
from raiz.common.json import Json
from raiz.common.text import plain
from raiz.runtime.content import Content
from raiz.runtime.transcript import joined

QUOTE, SHORTEST_ANSWER = 7, 3  # Words in a row.
FIGURE = re.compile(r"\d(?:[.,]?\d){3,}")  # Shorter ones are hours, counts and emergency lines.
INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]{3,}")


class Leaks:
    """What the agent's own texts already say is never a leak."""

    def __init__(self, content: Content, cases: Sequence[tuple[Wording, CaseInput, Json]]) -> None:
        """Each case comes with its input and its contact."""
        own, everything = list(texts_of(content).values()), list(_texts(content.fields()))
        known, own_words = words_in(" ".join(everything)), _spaced(*own)
        typed: list[str] = []
        looked_up: list[str] = []
        replies: list[str] = []
        answers: list[str] = []
        for case, given, contact in cases:
            bubbles = given.original.bubbles if given.original else []
            scenario = given.scenario or {}
            typed += [said.text for said in given.history if said.role == "contact"]
            typed += _texts([contact, scenario.get("goal"), scenario.get("facts")])
            calls = [call for said in [*given.history, *bubbles] for call in said.tool_calls]
            looked_up += _texts([calls, case.tool_results, scenario.get("world")])
            replies += [said.text for said in bubbles]
            answers += filter(None, [case.preferred_response] if case.carries_feedback else [joined(bubbles)])
        expected = _texts([[case.expectation, case.checks] for case, _given, _contact in cases])
        documents = [document.text for document in content.knowledge]
        earlier = [said.text for _case, given, _contact in cases for said in given.history]

        self._names = name_words(" ".join(contact.get("name") or "" for *_case, contact in cases)) - known
        self._proper_nouns = words_in(" ".join([*typed, *looked_up])) - known
        self._figures = _figures(own) | (_figures(expected) - _figures([*typed, *looked_up, *documents, *earlier]))
        self._quotes = _runs([*typed, *replies, *answers]) - _runs(own)
        short = (_spaced(answer) for answer in answers if SHORTEST_ANSWER <= len(_words(answer)) < QUOTE)
        self._short_answers = {answer for answer in short if answer not in own_words}

    def in_prose(self, text: str) -> str | None:
        """What is wrong with a text that explains, in words for the writer."""
        nouns = {folded(word) for word in INSIDE_A_SENTENCE.findall(text) if word.istitle()}
        if LABEL.search(text) or any(find_names(text, self._names)) or nouns & self._proper_nouns:
            return "It holds a name or a masked label from a conversation."
        # A phone is often given without its area code.
        if not all(any(known.endswith(figure) for known in self._figures) for figure in _figures([text])):
            return "It holds a number or an email that belongs to one case, or that the agent should look up."
        if _runs([text]) & self._quotes:
            return "It quotes a customer or a case's answer. State the rule in your own words."
        return None

    def in_rule(self, text: str) -> str | None:
        """The same for a text that the agent will read."""
        if any(answer in _spaced(text) for answer in self._short_answers):
            return "It holds a case's answer word for word. State the rule instead."
        return self.in_prose(text)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    elif value is not None:
        yield str(value)


def _figures(texts: Iterable[str]) -> set[str]:
    listed = list(texts)
    return values_in(listed) | {re.sub(r"\D", "", figure) for text in listed for figure in FIGURE.findall(text)}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", plain(text))


def _spaced(*texts: str) -> str:
    return f" {' '.join(word for text in texts for word in _words(text))} "


def _runs(texts: Iterable[str]) -> set[tuple[str, ...]]:
    return {tuple(words[at : at + QUOTE]) for words in map(_words, texts) for at in range(len(words) - QUOTE + 1)}
