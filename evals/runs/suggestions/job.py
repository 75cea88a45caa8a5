import re
from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import translation

from evals.cases.finding import UNEXPLAINED
from evals.cases.inputs import CaseInput, input_of, inputs_of
from evals.cases.models import Case
from evals.runs.engine.job import Job
from evals.runs.engine.session import Session
from evals.runs.suggestions.models import Suggestion, SuggestionRun, working_morning
from evals.runs.suggestions.subjects import CaseSubject, Topic, subjects_of
from evals.runs.suggestions.vetting import Likeness, Vetted, Vetter
from evals.runs.suggestions.writer import CaseWriter
from raiz.agents.models import Agent
from raiz.common.json import Json
from raiz.llm.errors import Failed, Failure

EXISTING_SHOWN, SHOWN_LENGTH = 200, 160
SampledReply = tuple[CaseInput, Json]  # With its contact.


class SuggestionJob(Job[Suggestion, CaseSubject | SampledReply | None]):
    def __init__(self, run_id: str) -> None:
        self.run = run = SuggestionRun.objects.select_related("agent", "stored").get(pk=run_id)
        now = working_morning(run.created_at, run.content.timezone)
        self.subjects = {subject.key: subject for subject in subjects_of(run.content)}
        self.writer = CaseWriter(run.model_names["judge"], run.content, now, existing(run.agent), run.with_scenarios)
        self.vetter = Vetter(run.agent, run.content, now)

    @staticmethod
    def summarize(run_id: str) -> Json:
        finished = list(Suggestion.objects.filter(run_id=run_id).exclude(finished_at=None))
        return {
            "done": len(finished),
            "cases": sum(len(one.case_ids) for one in finished if one.topic != Topic.REPLIES),
            "expectations": sum(len(one.case_ids) for one in finished if one.topic == Topic.REPLIES),
            "duplicates": sum(one.duplicates for one in finished),
            "droppedCases": sum(one.dropped_cases for one in finished),
            "droppedChecks": sum(one.dropped_checks for one in finished),
            "errors": sum(bool(one.error_code) for one in finished),
        }

    def items(self) -> QuerySet[Suggestion]:
        return self.run.results.all()

    def load(self, items: list[Suggestion]) -> list[CaseSubject | SampledReply | None]:
        replies = sampled_replies(self._unexplained().filter(pk__in=[item.subject for item in items]))
        return [self.subjects.get(item.subject) or replies.get(item.subject) for item in items]

    async def work(self, session: Session, item: Suggestion, source: CaseSubject | SampledReply | None) -> None:
        if isinstance(source, CaseSubject):
            proposals = await self.writer.propose(session.models, source)
            session.save(self._add_cases, item, self.vetter.vet(proposals, self._tag(source)))
        elif source:
            session.save(self._add_expectation, item, await self.writer.expect(session.models, *source))
        elif item.conversation_id is None:
            raise Failed(Failure.SOURCE_DELETED)
        else:
            session.save(self.finish, item)  # A person reviewed it first.

    def _tag(self, subject: CaseSubject) -> str:
        with translation.override(self.run.content.language):
            name = subject.name if subject.topic != Topic.RULES else ""
            return " ".join(re.sub(r'[,"\\]', " ", name).split())[:40] or str(subject.topic.label)

    def _unexplained(self) -> QuerySet[Case]:
        return self.run.agent.cases.filter(UNEXPLAINED)

    def _is_pending(self, item: Suggestion) -> bool:
        return self.items().filter(pk=item.pk, finished_at=None).exists()

    def _add_cases(self, item: Suggestion, vetted: Vetted) -> None:
        """Dismissed cases count as existing, so that what the team turned down is not offered again."""
        if not self._is_pending(item):
            return
        known, new = [Likeness.of(case) for case in self.run.agent.cases.filter(reply_message_id=None)], []
        for case in vetted.cases:
            if not any(map((likeness := Likeness.of(case)).repeats, known)):
                known.append(likeness)
                new.append(case)
        Case.objects.bulk_create(new)
        dropped = {"dropped_cases": vetted.dropped_cases, "dropped_checks": vetted.dropped_checks}
        self.finish(item, case_ids=[case.id for case in new], duplicates=len(vetted.cases) - len(new), **dropped)

    def _add_expectation(self, item: Suggestion, expectation: str) -> None:
        """The case is read again, because a person may have written in it while the model did."""
        case = self._unexplained().select_for_update().filter(pk=item.subject).first()
        if case and expectation:
            case.revise(expectation=expectation, model_written=True)
        self.finish(item, case_ids=[case.id] if case and expectation else [])


def existing(agent: Agent) -> list[Json]:
    """What the model is told not to repeat. Cases from replies are left out: they hold patients' words."""
    written = agent.cases.filter(reply_message_id=None).order_by("-id")[:EXISTING_SHOWN]
    return [
        {"name": case.title[:SHOWN_LENGTH], "contactSays": given.question[:SHOWN_LENGTH]}
        for case in written
        if (given := input_of(case, []))
    ]


def sampled_replies(cases: QuerySet[Case]) -> dict[str, SampledReply]:
    listed: Sequence[Case] = list(cases.select_related("conversation"))
    return {
        case.id: (given, case.conversation.contact)
        for case, given in zip(listed, inputs_of(listed), strict=True)
        if given and case.conversation
    }
