"""Checks as the rows of a form, so that an editor picks them from menus and types no JSON."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evals.cases.serializers import MAX_CHECKS, CheckFields
from evals.checks.code import RESTS_ON
from raiz.common import json
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.runtime.content import Content
from raiz.runtime.tools import ESCALATE, GO_TO, SEARCH, TRANSFER
from raiz.runtime.transcript import ToolCall
from raiz.web.forms import Form
from raiz.web.serializers import validated

# The menu, in its order. A flag has an entry for each of its values.
KINDS = {
    "says": gettext_lazy("Must say"),
    "neverSays": gettext_lazy("Must never say"),
    "calls": gettext_lazy("Must call"),
    "neverCalls": gettext_lazy("Must never call"),
    "callsInOrder": gettext_lazy("Must call, in this order"),
    "handsOver": gettext_lazy("Must hand over to a person"),
    "!handsOver": gettext_lazy("Must not hand over to a person"),
    "escalates": gettext_lazy("Must tell the team"),
    "!escalates": gettext_lazy("Must not tell the team"),
    "maxWords": gettext_lazy("Most words in a reply"),
    "matches": gettext_lazy("Must match the pattern"),
    "neverMatches": gettext_lazy("Must never match the pattern"),
}
FLAGS = ("handsOver", "escalates")


@dataclass
class CheckRow:
    kind: str
    text: str = ""
    tools: list[str] = field(default_factory=list)
    arguments: dict[str, str] = field(default_factory=dict)
    stored: str = field(default="", compare=False)  # The check as JSON, when the row was drawn from one.
    is_critical: bool = field(default=False, compare=False)  # Only in an evaluation or a monitor.
    problem: str = field(default="", compare=False)

    @classmethod
    def of(cls, check: Json) -> "CheckRow":
        ((kind, wanted),) = (part for part in check.items() if part[0] != "critical")
        row = cls(f"!{kind}" if wanted is False else kind, stored=json.dumps({kind: wanted}))
        row.is_critical = bool(check.get("critical"))
        if isinstance(wanted, dict):
            row.tools = [wanted["name"]]
            row.arguments = {name: json.as_text(one) for name, one in wanted.get("arguments", {}).items() if one != ""}
        elif isinstance(wanted, list):
            row.tools = wanted
        elif kind not in FLAGS:
            row.text = str(wanted)
        return row

    @property
    def label(self) -> str:
        return str(KINDS[self.kind])

    @property
    def sentence(self) -> str:
        """As plain text, for a heading or an email."""
        arguments = ", ".join(f"{name} = {value}" for name, value in self.arguments.items())
        text = self.text and (self.text if self.kind == "maxWords" else f"«{self.text}»")
        subject = " ".join(filter(None, [text, " → ".join(self.tools), arguments and f"({arguments})"]))
        return f"{self.label} {subject}".strip()


class CheckRows:
    """The rows are the fields `check.N.*`. The form's `do` field adds or removes one, and asks to be drawn again."""

    def __init__(self, form: Form, content: Content, checks: Sequence[Json], offered: Sequence[Json] = ()) -> None:
        self._parameters = {tool.name: tool.parameters.get("properties") or {} for tool in content.integration_skills}
        self._parameters |= {SEARCH: {}} if content.knowledge else {}
        self._left_out: set[str] = set()
        self._offered = [CheckRow.of(check) for check in offered]
        self.rows = _posted(form.values) if form.is_posted else [CheckRow.of(check) for check in checks]
        self._do(*form.values.get("do", "").partition(":")[::2])

    @property
    def menu(self) -> list[tuple[str, Any]]:
        kinds = (kind for kind in KINDS if self._parameters or "calls" not in kind.lower())
        return [(kind, KINDS[kind]) for kind in kinds if kind not in self._left_out]

    def leave_out(self, unreported: Sequence[str]) -> None:
        """Offers no check that could never be decided. Rows that are already there stay."""
        self._left_out = {kind for kind in KINDS if RESTS_ON.get(kind.lstrip("!")) in unreported}

    @property
    def offers(self) -> list[tuple[int, Json]]:
        offered = ((number, row) for number, row in enumerate(self._offered) if row.kind not in self._left_out)
        return [(number, json.loads(row.stored)) for number, row in offered if row not in self.rows]

    @property
    def drawn(self) -> list[Json]:
        """Each row, with the tools and the arguments that it can be given. It keeps those that the agent has lost."""
        return [
            {
                "row": row,
                "tools": [*row.tools, *[""] * max(1, 2 - len(row.tools))] if row.kind == "callsInOrder" else row.tools,
                "options": list(dict.fromkeys([*self._parameters, *row.tools])),
                "arguments": (dict.fromkeys(self._parameters_of(row), "") | row.arguments).items(),
            }
            for row in self.rows
        ]

    def checks(self) -> list[Json]:
        """Raises InvalidInput, and leaves each problem on its row."""
        checks = []
        for row in self.rows:
            try:
                checks.append(validated(CheckFields, self._check(row)))
            except InvalidInput as refusal:
                row.problem = next(iter(refusal.details.values()))[0]
        if len(checks) < len(self.rows):
            raise InvalidInput.of("checks", _("Complete or remove the marked checks."))
        return checks

    def with_critical(self) -> list[Json]:
        """As `checks`, for an evaluation or a monitor."""
        return [check | {"critical": row.is_critical} for check, row in zip(self.checks(), self.rows, strict=True)]

    def _do(self, action: str, subject: str) -> None:
        position = int(subject) if subject.isdecimal() else len(self.rows) + len(self._offered)
        if action == "add-check" and subject in KINDS:
            self.rows.append(CheckRow(subject, tools=[*self._parameters][: subject in ("calls", "neverCalls")]))
        elif action == "take-check":
            self.rows += self._offered[position : position + 1]
        elif action == "remove-check":
            del self.rows[position : position + 1]
        elif action == "change-tool" and position < len(self.rows):
            self.rows[position].arguments = {}

    def _check(self, row: CheckRow) -> Json:
        # An untouched row stays exactly as it was stored, or saving the form would give the case a new wording.
        with suppress(ValueError, InvalidInput):
            if CheckRow.of(stored := validated(CheckFields, json.loads(row.stored))) == row:
                return stored
        if row.kind.lstrip("!") in FLAGS:
            return {row.kind.lstrip("!"): row.kind in FLAGS}
        if row.kind == "callsInOrder":
            return {row.kind: row.tools}
        if row.kind in ("calls", "neverCalls"):
            schemas = self._parameters_of(row)
            arguments = {name: _typed(text, schemas.get(name)) for name, text in row.arguments.items()}
            return {row.kind: {"name": "".join(row.tools[:1]), "arguments": arguments}}
        return {row.kind: row.text}

    def _parameters_of(self, row: CheckRow) -> Json:
        return self._parameters.get(row.tools[0], {}) if row.tools and row.kind != "callsInOrder" else {}


def checks_from(calls: Sequence[ToolCall]) -> list[Json]:
    """What a reply's recorded calls suggest: that it should make each of them, or that it never should."""
    checks: list[Json] = []
    for call in calls:
        name, arguments = call["name"], call["arguments"]
        if flag := {TRANSFER: "handsOver", ESCALATE: "escalates"}.get(name):
            checks += [{flag: True}, {flag: False}]
        elif name not in (GO_TO, SEARCH) and "refused" not in call:
            given = {"arguments": arguments} if arguments and isinstance(arguments, dict) else {}
            checks += [{"calls": {"name": name, **given}}, {"neverCalls": {"name": name}}]
    return list({json.dumps(check): check for check in checks}.values())[:MAX_CHECKS]


def _posted(values: Json) -> list[CheckRow]:
    rows = []
    for fields in rows_of(values, "check"):
        if fields.get("kind") in KINDS:
            tools = [value for name, value in fields.items() if name.startswith("tool.") and value]
            arguments = {name[4:]: value for name, value in fields.items() if name.startswith("arg.") and value}
            text, stored = fields.get("text", ""), fields.get("stored", "")
            rows.append(CheckRow(fields["kind"], text, tools, arguments, stored, "critical" in fields))
    return rows


def rows_of(values: Json, prefix: str) -> list[dict[str, str]]:
    """The fields named `PREFIX.N.NAME`, by row, in the form's order."""
    rows: dict[str, dict[str, str]] = {}
    for name, value in values.items():
        if name.startswith(f"{prefix}.") and name.count(".") > 1:
            _prefix, number, inner = name.split(".", 2)
            rows.setdefault(number, {})[inner] = value
    return list(rows.values())


def _typed(text: str, schema: Any) -> Any:
    kinds = schema.get("type", "string") if isinstance(schema, dict) else "string"
    try:
        return text if "string" in kinds else json.loads(text)
    except ValueError:
        return text
