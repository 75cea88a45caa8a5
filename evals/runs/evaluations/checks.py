"""The code checks that an evaluation lists beside its criteria.

Their findings are stored with the judge's, under keys of their own. They are no part of any score: "never says X" holds
in nearly every conversation, and averaging it in would lift a bad agent.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import rfc8785
from django.utils import translation
from django.utils.translation import gettext as _
from rest_framework import serializers

from evals.cases.check_rows import CheckRow
from evals.cases.serializers import MAX_CHECKS, CheckFields
from evals.checks.check import Conduct
from evals.checks.code import RULES, CodeCheck
from evals.checks.scores import Finding
from raiz.agents.content_input import hashable
from raiz.common.json import Json
from raiz.runtime.content import Content
from raiz.runtime.transcript import replies
from raiz.web.serializers import Many

PREFIX = "check-"  # No criterion's key has a hyphen.


class ListedCheck(CheckFields):
    """One check, as in a case, which may also be critical."""

    critical = serializers.BooleanField(required=False, help_text="A conversation that breaks it is an incident.")

    def validate(self, listed: Json) -> Json:
        hashable(listed)
        return super().validate(written(listed)) | ({"critical": True} if listed.get("critical") else {})


def checks_field(**options: object) -> Many:
    about = "Decided by code on the unmasked text, at no cost. They are no part of the score."
    return Many(ListedCheck, MAX_CHECKS, required=False, validators=[_refuse_repeats], help_text=about, **options)


def written(listed: Json) -> Json:
    return {kind: wanted for kind, wanted in listed.items() if kind != "critical"}


def by_key(checks: Sequence[Json]) -> dict[str, Json]:
    """A key comes from what the check states, so the same check has the same key in any evaluation or period."""
    return {PREFIX + hashlib.sha256(rfc8785.dumps(written(one))).hexdigest()[:12]: one for one in checks}


def check_names(checks: Sequence[Json]) -> dict[str, str]:
    return {key: CheckRow.of(written(one)).sentence for key, one in by_key(checks).items()}


def is_check(key: str) -> bool:
    return key.startswith(PREFIX)


async def rule_on(
    checks: Mapping[str, Json], conduct: Conduct, versions: Mapping[str, Content], *, is_whole: bool
) -> list[Finding]:
    """A conversation that was cut short, or has no reply, can break a prohibition, and can show nothing else."""
    agents = (said for said in conduct.messages if said.role == "agent")
    authors = [versions.get(key or "", conduct.content) for key in dict.fromkeys(s.agent_version_id for s in agents)]
    findings = []
    with translation.override(conduct.content.language):
        for key, listed in checks.items():
            check = CodeCheck(key, written(listed))
            finding = await _rule(check, conduct, authors or [conduct.content])
            is_open = finding["score"] == 100 or (finding["score"] == 0 and not check.is_prohibition)
            if is_open and not (is_whole and replies(conduct.messages)):
                finding = _not_applicable(key, _("The conversation was cut short, so it cannot show this."))
            findings.append(finding)
    return findings


async def _rule(check: CodeCheck, conduct: Conduct, authors: Sequence[Content]) -> Finding:
    author = next((one for one in authors if not check.unknown_to(one)), authors[-1])
    (finding,) = await check.rule(replace(conduct, content=author))
    if finding["status"] != "error":
        return finding
    if forbidden := check.written.get("neverCalls"):  # An imported conversation may call a tool that is not listed.
        holds, reason, evidence = RULES["neverCalls"](forbidden, conduct)
        if not holds:
            return Finding(key=check.key, status="judged", score=0, reason=reason, evidence=[*evidence])
    if check.unknown_to(author) and not check.unknown_to(conduct.content):
        return _not_applicable(check.key, _("The version that wrote this conversation did not have that tool."))
    return finding


def _not_applicable(key: str, reason: str) -> Finding:
    return Finding(key=key, status="not_applicable", score=None, reason=reason, evidence=[])


def _refuse_repeats(checks: list[Json]) -> None:
    if len(by_key(checks)) < len(checks):
        raise serializers.ValidationError(_("The same check is listed twice. Remove one."))
