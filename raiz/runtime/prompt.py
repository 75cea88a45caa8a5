"""What the agent's model reads. What stays the same comes first, so that a provider's cache can serve it."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from raiz.common.json import as_text, dumps
from raiz.llm.calls import Entry, ModelSays, ToolRequest, ToolSays, UserSays
from raiz.runtime.content import Content, Node
from raiz.runtime.reply import MAX_REPLY_LENGTH, TEAM_MARK, Flaw
from raiz.runtime.transcript import Said

PROMPTS = Path(__file__).with_name("prompts")
PREAMBLE = (PROMPTS / "agent.md").read_text("utf-8").strip()
NO_RESULT = "No result is available for this call."
AT_AN_ENDING = {
    "end": "The conversation ends with this reply. Write your last message, with all that the step asks you to say.",
    "handoff": "A person on the team takes over after this reply. Write one last message that says so.",
}
CORRECTIONS = {
    Flaw.REFUSAL: "It was a refusal. If you can't help, tell the customer so in their language, or hand over.",
    Flaw.CALL_AS_TEXT: "It held a tool call or result as text. Make the call itself, or write only to the customer.",
    Flaw.TOO_LONG: f"It was longer than {MAX_REPLY_LENGTH} characters. Write a short message.",
}


def system_prompt(content: Content) -> str:
    sections = [PREAMBLE, f"# Instructions\n{content.instructions}"]
    sections += [f"# Skill: {skill.name}\n{skill.description}\n{skill.instructions}" for skill in content.skills]
    return "\n\n".join(sections)


def situation(step: Node | None, ending: Node | None, flaw: Flaw | None, now: datetime | None, zone: str) -> str:
    """An ending may keep instructions from having been a step. Editors can't see those, so neither does the model."""
    sections = []
    if step:
        heading = "Step just completed" if ending else "Current step"
        sections.append(f"# {heading}: {step.label or step.id}\n{step.instructions}")
    if ending:
        sections.append(f"# Current step: {ending.label or ending.id}\n{AT_AN_ENDING[ending.type]}")
    if flaw:
        sections.append(f"# An answer of yours was not sent\n{CORRECTIONS[flaw]}")
    if now:
        sections.append(f"# Date and time\n{local_time(now, zone)}")
    return "\n\n".join(sections)


def local_time(time: datetime, zone: str) -> str:
    return f"{time.astimezone(ZoneInfo(zone)):%A %Y-%m-%d %H:%M} ({zone})"


def history_entries(history: Sequence[Said]) -> Iterator[Entry]:
    for position, said in enumerate(history):
        for number, call in enumerate(said.tool_calls):
            request = tool_request(f"call_{position}_{number}", call["name"], call["arguments"])
            yield ModelSays("", [request])
            yield ToolSays(request.id, as_text(call.get("result", NO_RESULT)))
        if said.role == "contact":
            yield UserSays(said.text)
        elif said.text and said.is_heard:
            yield ModelSays(f"{TEAM_MARK}\n{said.text}" if said.role == "team" else said.text)


def tool_request(request_id: str, name: str, arguments: object) -> ToolRequest:
    """A past call, in a form that providers accept even if it was imported or malformed."""
    safe_name = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "_"
    return ToolRequest(request_id, safe_name, dumps(arguments if isinstance(arguments, dict) else {"input": arguments}))
