"""What the agent's model reads. What stays the same comes first, so that a provider's cache can serve it."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from raiz.common.json import as_text, dumps
from raiz.llm.calls import Entry, ModelSays, ToolRequest, ToolSays, UserSays
from raiz.runtime.content import Content, Node
from raiz.runtime.transcript import Said

PROMPTS = Path(__file__).with_name("prompts")
PREAMBLE = (PROMPTS / "agent.md").read_text("utf-8").strip()
TEAM_MARK = "[Written by a person on the team, not by you]"
NO_RESULT = "No result is available for this call."
AT_AN_ENDING = {
    "end": "The conversation ends with this reply. Write your last message.",
    "handoff": "A person on the team takes over after this reply. Write one last message that says so.",
}


def system_prompt(content: Content, node: Node | None, now: datetime | None) -> str:
    sections = [PREAMBLE, f"# Instructions\n{content.instructions}"]
    sections += [f"# Skill: {skill.name}\n{skill.description}\n{skill.instructions}" for skill in content.skills]
    if node:
        lines = [f"# Current step: {node.label or node.id}", node.instructions, AT_AN_ENDING.get(node.type)]
        sections.append("\n".join(filter(None, lines)))
    if now:
        sections.append(f"# Date and time\n{local_time(now, content.timezone)}")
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
        elif said.text and not said.failed:
            yield ModelSays(f"{TEAM_MARK}\n{said.text}" if said.role == "team" else said.text)


def tool_request(request_id: str, name: str, arguments: object) -> ToolRequest:
    """A past call, in a form that providers accept even if it was imported or malformed."""
    safe_name = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "_"
    return ToolRequest(request_id, safe_name, dumps(arguments if isinstance(arguments, dict) else {"input": arguments}))
