"""One form holds the fields of all three origins, so that changing the origin loses nothing that was typed."""

from django.http import HttpRequest
from django.utils.translation import gettext as _

from evals.runs.engine.models import Run
from evals.runs.engine.serializers import CapInput
from evals.runs.evaluations.operations import free_name
from evals.runs.panel.cards import CRITERION_CARDS, PERSONALITY_CARDS, Cards
from evals.runs.panel.outlook import Outlook
from evals.runs.replays.serializers import MAX_CASES
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.web.forms import Form

COUNTS = (10, 20, 50, 100)
CARDS = {"simulated": (PERSONALITY_CARDS, CRITERION_CARDS), "live": (CRITERION_CARDS,)}
LISTS = ("caseIds", *(name for cards in CARDS["simulated"] for name in (cards.name, cards.own)))
AS_TYPED = {"simulated": ("behavior", "testData"), "live": ("window",), "replay": ("repeats",)}


class RunForm(Form):
    def __init__(self, request: HttpRequest, outlook: Outlook, original: Run | None = None) -> None:
        super().__init__(request, _initial(outlook, original) if request.method == "GET" else None, lists=LISTS)
        self.outlook = outlook

    @property
    def origin(self) -> str:
        return str(self.values.get("origin"))

    @property
    def cards(self) -> tuple[Cards, ...]:
        return CARDS.get(self.origin, ())

    def body(self) -> Json:
        """The request that starts a run of the chosen origin."""
        values, agent = self.values, self.outlook.agent
        plain = ("name", *AS_TYPED.get(self.origin, ()), *CapInput().fields)
        body = {"agentId": agent.id, "confirmCost": True} | {name: values[name] for name in plain if values.get(name)}
        if self.origin == "replay":
            cases = {"caseIds": self._ticked("caseIds")} if self.outlook.kept_cases else {}
            return body | cases | {"candidate": {} if values.get("tested") == "live" else agent.draft.candidate}
        count = values.get("otherCount" if values.get("count") == "other" else "count")
        chosen = {cards.name: cards.chosen(self._ticked(cards.name)) for cards in self.cards}
        return body | chosen | {"origin": self.origin, "count": count}

    def _ticked(self, name: str) -> list[str]:
        if not self.values[name]:
            raise InvalidInput.of(name, _("Choose at least one."))
        return list(self.values[name])


def _initial(outlook: Outlook, original: Run | None) -> Json:
    newest = [case.id for case in outlook.kept_cases[:MAX_CASES]]
    values: Json = {"origin": "simulated", "count": 50, "window": "7d", "tested": "draft", "caseIds": newest}
    if original and original.kind == "replay":
        replay = original.replay
        values |= {"origin": "replay", "name": replay.name, "caseIds": replay.case_ids, "repeats": replay.repeats}
    elif original and original.kind in CARDS:
        values |= original.evaluation.config | {"name": free_name(outlook.agent, original.name or "")}
    if original:
        values |= {"maxCostUsd": original.max_cost_usd, "maxTokens": original.max_tokens}
    if values["count"] not in COUNTS:
        values |= {"count": "other", "otherCount": values["count"]}
    for cards in CARDS["simulated"]:
        values |= cards.initial(values.get(cards.name))
    return values
