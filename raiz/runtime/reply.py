"""The guard on what an agent sends: all that its model wrote for the contact, and nothing else."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum

from raiz.llm.errors import Failed, Failure
from raiz.runtime.formatting import from_markdown

MAX_REPLY_LENGTH = 12_000
TEAM_MARK = "[Written by a person on the team, not by you]"

# How a call looks when a model's server fails to parse it: its chat template's own markers, or the bare JSON.
# A result has such markers too, and a model that writes them is copying one out or inventing it.
CALL_SYNTAX = re.compile(
    r"""
      </?(?:\w+:)?(?:tool_?|function_)(?:call|use|response|result|output)s?\b
    | <function[=>] | <invoke\s+name= | \[TOOL_(?:CALL|REQUEST|RESULT)S?\] | ```tool_(?:code|call|output)
    | \bto=functions\. | <[|\uff5c](?:tool|python_tag)
    | ["']name["']\s*:\s*["'][\w.-]+["']\s*,\s*["'](?:arguments|parameters)["']\s*:
    | ["']tool_calls["']\s*:
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Flaw(StrEnum):
    """Why what a model wrote cannot be sent."""

    EMPTY = "REPLY_EMPTY"
    REFUSAL = "REPLY_REFUSED"
    CALL_AS_TEXT = "REPLY_IS_A_CALL"
    TOO_LONG = "REPLY_TOO_LONG"


class BadReply(Failed):
    """The agent's own fault, unlike other failures, so a replay counts it against the case."""

    def __init__(self, flaw: Flaw) -> None:
        super().__init__(Failure.MODEL_ERROR, flaw)
        self.flaw = flaw


def reply_from(texts: Sequence[str], tool_names: Iterable[str]) -> str:
    """Join what was written during a turn into the message to send, or raise BadReply."""
    if sum(map(len, texts)) > MAX_REPLY_LENGTH:
        raise BadReply(Flaw.TOO_LONG)
    named_call = _call_of(tool_names)
    if any(CALL_SYNTAX.search(text) or named_call.search(text) for text in texts):
        raise BadReply(Flaw.CALL_AS_TEXT)
    parts = (from_markdown(text.replace(TEAM_MARK, "")).strip() for text in texts)
    # A model often says again, after a call, what it had said beside it.
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def _call_of(tool_names: Iterable[str]) -> re.Pattern[str]:
    """Matches `book(day="…")`, `book {"day": …}` and `{"tool": "book"}`, but not a tool's name used as a word."""
    name = "|".join(map(re.escape, tool_names))
    with_arguments = rf"""\b(?:{name})(?:\(\s*(?:\w+\s*=|[{{"')])|\s*\{{\s*["}}])"""
    return re.compile(rf'{with_arguments}|"(?:name|tool|function|action)"\s*:\s*"(?:{name})"')
