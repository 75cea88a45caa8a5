"""The parts of an agent that cases are written for: its rules, skills, steps and tools."""

import math
import re
from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _

from raiz.runtime.content import Content

MOST_PASSAGES = 40
LONG_PASSAGE = 300
MOST_CASES = 8  # For one subject: a longer answer may not fit in the time that a call is given.
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-ZÁÉÍÓÚÑ¿¡])")
BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")


class Topic(models.TextChoices):
    RULES = "rules", _("Rules")
    SKILLS = "skills", _("Skills")
    STEPS = "steps", _("Steps")
    TOOLS = "tools", _("Tools")
    REPLIES = "replies", _("Sampled replies")


@dataclass(frozen=True)
class CaseSubject:
    key: str  # A step's and a tool's are the ones in the report of reach.
    topic: Topic
    name: str  # For rules, the passage of the instructions.
    most_cases: int
    most_scenarios: int = 1


def subjects_of(content: Content) -> list[CaseSubject]:
    nodes, edges = (content.flow.nodes, content.flow.edges) if content.flow else ([], [])
    rules = [
        CaseSubject(f"rule:{number}", Topic.RULES, text, min(MOST_CASES, max(2, len(SENTENCE_END.split(text)))), 0)
        for number, text in enumerate(passages(content.instructions), 1)
    ]
    skills = [CaseSubject(f"skill:{number}", Topic.SKILLS, one.name, 2) for number, one in enumerate(content.skills, 1)]
    steps = [
        CaseSubject(f"node:{node.id}", Topic.STEPS, node.label or node.id, min(MOST_CASES, 1 + exits))
        for node in nodes
        if node.type == "step"
        for exits in [sum(edge.source == node.id for edge in edges)]
    ]
    tools = [CaseSubject(f"tool:{tool.name}", Topic.TOOLS, tool.name, 2) for tool in content.integration_skills]
    return [*rules, *skills, *steps, *tools]


def passages(instructions: str) -> list[str]:
    """About one for each rule: a line, or a sentence of a long line. A heading goes with what follows it."""
    found, heading = [], ""
    for line in filter(None, map(str.strip, instructions.splitlines())):
        if line.endswith(":") or line.startswith("#"):
            heading += f"{line}\n"
            continue
        first, *rest = SENTENCE_END.split(line) if len(line) > LONG_PASSAGE else [line]
        found += [heading + BULLET.sub("", first), *rest]
        heading = ""
    found += filter(None, [heading.strip()])
    together = math.ceil(len(found) / MOST_PASSAGES) or 1
    return ["\n".join(found[start : start + together]) for start in range(0, len(found), together)]
