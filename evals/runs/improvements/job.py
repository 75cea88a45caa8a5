"""The search. Every attempt and every round is saved as it ends, so a resumed run walks past what is done."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from django.db.models import QuerySet

from evals.cases.inputs import inputs_of, recorded_forms
from evals.privacy.masks import Masks
from evals.runs.engine.job import Job
from evals.runs.engine.session import Session
from evals.runs.improvements.edits import edited
from evals.runs.improvements.evidence import MOST_ATTEMPTS, CaseOutcome, held_back
from evals.runs.improvements.models import (
    DRAFT,
    MOST_ROUNDS,
    Conclusion,
    ContentSource,
    Improvement,
    ImprovementCase,
    Round,
)
from evals.runs.improvements.writer import EditWriter, Subject
from evals.runs.replays.attempts import Examiner
from evals.runs.replays.models import AttemptRecord, Verdict, record_attempts
from raiz.common.ids import new_id
from raiz.common.json import Json, dumps
from raiz.llm.client import working_on
from raiz.llm.errors import Failed, Failure

Result = Round.Result


class ImprovementJob(Job[ImprovementCase, Subject | None]):
    """`prepare` searches, on the cases that the writer may read. The items then try the best edits on the others."""

    def __init__(self, run_id: str) -> None:
        self.run = Improvement.objects.select_related("agent", "base", "stored").get(pk=run_id)
        self.rounds = list(self.run.rounds.all())
        self.contents = {DRAFT: self.run.draft} | {one.number: edited(self.run.draft, one.edits) for one in self.rounds}
        self.masks = Masks(self.run.workspace_id)
        self.forms = recorded_forms(self.run.agent_id) if "customer" in self.run.model_names else {}
        cases = list(self.items().select_related("conversation").order_by("position"))
        self.masks.load(case.conversation_id for case in cases)
        self.subjects = {
            case.id: Subject(case, given, case.conversation.contact if case.conversation else given.contact)
            for case, given in zip(cases, inputs_of(cases), strict=True)
            if given and not case.erased
        }

    @staticmethod
    def summarize(run_id: str) -> Json:
        run = Improvement.objects.get(pk=run_id)
        cases, best = run.finished_cases, run.best
        counts = Counter(case.outcome for case in cases)
        held = Counter(case.outcome for case in cases if case.held_back)
        if best and counts[CaseOutcome.FIXED]:
            is_harmed = any(case.is_harmed_in(best.number) for case in cases if not case.erased)
            conclusion = Conclusion.HELD_BACK_HARMED if is_harmed else Conclusion.IMPROVED
        elif counts[CaseOutcome.FAILING]:
            conclusion = Conclusion.NOTHING_BETTER
        else:
            conclusion = Conclusion.NO_VERDICTS if counts[CaseOutcome.UNKNOWN] else Conclusion.NOTHING_TO_FIX
        groups = {"searched": counts - held, "held_back": held, "all": counts}
        totals = {name: {one.value: group[one] for one in CaseOutcome} for name, group in groups.items()}
        return {"done": len(cases), "conclusion": conclusion.value, **totals}

    def items(self) -> QuerySet[ImprovementCase]:
        return self.run.cases.all()

    def load(self, items: list[ImprovementCase]) -> list[Subject | None]:
        return [None if item.erased else self.subjects.get(item.id) for item in items]

    @property
    def best(self) -> Round | None:
        return next((one for one in reversed(self.rounds) if one.result == Result.BETTER), None)

    @property
    def searched(self) -> list[Subject]:
        return [subject for subject in self.subjects.values() if not subject.case.held_back]

    @property
    def failing(self) -> list[Subject]:
        return [subject for subject in self.searched if subject.case.before.alone == CaseOutcome.FAILING]

    async def prepare(self, session: Session) -> None:
        if not self.run.is_split:
            await self._try_all(session, list(self.subjects.values()), DRAFT)
            session.save(self._save_split, self._split())
        while await self._catch_up(session):
            last = self.rounds[-1] if self.rounds else None
            if last and last.result is None:
                await self._try_round(session, last)
            elif self._is_over():
                break
            else:
                await self._write_round(session)

    async def work(self, session: Session, item: ImprovementCase, source: Subject | None) -> None:
        if source is None:
            raise Failed(Failure.SOURCE_DELETED)
        if self.best and not self.run.erased:
            await self._try(session, source, self.best.number)
        session.save(self.finish, item)

    def _split(self) -> set[str]:
        cases = [subject.case for subject in self.subjects.values()]
        expected = {case.id: _expected(case) for case in cases if case.before.alone == CaseOutcome.FAILING}
        passing = [case.id for case in cases if case.before.alone == CaseOutcome.PASSING]
        held = held_back(expected, passing) if expected else set()
        for case in cases:
            case.held_back = case.id in held
        return held

    def _is_over(self) -> bool:
        if len(self.rounds) == MOST_ROUNDS or any(not one.written for one in self.rounds):
            return True
        number = self.best.number if self.best else DRAFT
        return all(subject.case.outcome_in(number) == CaseOutcome.FIXED for subject in self.failing)

    async def _catch_up(self, session: Session) -> bool:
        """Save, and forget the cases that were erased meanwhile. False if the search must stop for that."""
        await session.flush()
        for case_id in await session.read(lambda: list(self.items().filter(erased=True).values_list("id", flat=True))):
            self.subjects.pop(case_id, None)
        self.run.erased = not await session.read(self._intact().exists)
        return not self.run.erased

    async def _write_round(self, session: Session) -> None:
        session.save(self.items().filter(held_back=False, erased=False).update, was_read=True)
        if not await self._catch_up(session) or self._is_over():
            return
        writer = EditWriter(self.run.draft, self.searched, self.rounds)
        written = await writer.write(session.models, self.run.model_names["judge"])
        content = edited(self.run.draft, written.edits)
        new = Round(run_id=self.run.id, number=len(self.rounds) + 1, note=written.note)
        if any(content.sha256 == tried.sha256 for tried in self.contents.values()):
            new.result = Result.REFUSED if written.was_refused and not written.edits else Result.NO_EDITS
        else:
            new.written = [asdict(edit) for edit in written.edits]
        self.contents[new.number] = content
        self.rounds.append(new)
        session.save(self._save_round, new)

    async def _try_round(self, session: Session, tried: Round) -> None:
        """The failing cases go first, so edits that fix no more than the best so far cost nothing else."""
        failing, number = self.failing, tried.number
        await self._try_all(session, failing, number)
        tried.fixed = sum(subject.case.outcome_in(number) == CaseOutcome.FIXED for subject in failing)
        if tried.fixed > (self.best.fixed if self.best else 0):
            await self._try_all(session, self.searched, number)
            tried.harmed = sum(subject.case.is_harmed_in(number) for subject in self.searched)
            tried.result = Result.HARMFUL if tried.harmed else Result.BETTER
        else:
            tried.result = Result.NO_BETTER
        row = Round.objects.filter(run_id=self.run.id, number=number)
        session.save(row.update, result=tried.result, fixed=tried.fixed, harmed=tried.harmed)

    async def _try_all(self, session: Session, subjects: Sequence[Subject], number: int) -> None:
        if subjects:
            await session.for_each(lambda subject: self._try(session, subject, number), subjects)

    async def _try(self, session: Session, subject: Subject, number: int) -> None:
        """A verdict that would decide something is repeated, so that luck neither fixes a case nor breaks it."""
        working_on.set(subject.case.id)
        before = subject.case.before
        if number != DRAFT and before.alone == CaseOutcome.FAILING:
            await self._attempt(session, subject, number, passes=before.passes_to_be_fixed, failures=1)
            return
        await self._attempt(session, subject, number, passes=1, failures=2)
        if subject.case.outcome_in(number) == CaseOutcome.BROKEN:
            await self._attempt(session, subject, DRAFT, passes=2, failures=2)

    async def _attempt(self, session: Session, subject: Subject, number: int, passes: int, failures: int) -> None:
        case, judging = subject.case, self.masks.masked(session.models, subject.case.conversation_id)
        content, live = self.contents[number], self.run.base.content
        examiner = Examiner(content, live, self.run.model_names, session.models, judging, forms=self.forms)
        while case.verdicts(number).needs_another(passes, failures):
            attempt = await examiner.attempt(case, subject.given, new_id("cnv"))
            case.attempts = [*case.attempts, attempt | {"round": number}]
            session.save(self.items().filter(pk=case.id, erased=False).update, attempts=case.attempts)
            if attempt["verdict"] == Verdict.FAILED:
                session.save(self._record_failure, case, number, len(case.attempts_in(number)) - 1)

    def _intact(self) -> QuerySet[Improvement]:
        return Improvement.objects.filter(pk=self.run.id, erased=False)

    def _record_failure(self, case: ImprovementCase, number: int, attempt: int) -> None:
        """Passes are never recorded: among many contents, one is bound to pass by luck."""
        content = self.contents[number]
        record_attempts([AttemptRecord.of(self.run, content, case, number * MOST_ATTEMPTS + attempt, Verdict.FAILED)])

    def _save_split(self, held: set[str]) -> None:
        self.items().filter(pk__in=held).update(held_back=True)
        Improvement.objects.filter(pk=self.run.id).update(is_split=True)

    def _save_round(self, new: Round) -> None:
        if not self._intact().exists():  # Erasure wins over an answer that was in flight.
            return
        stored = self.run.agent.store(self.contents[new.number]) if new.written else None
        fields = {"stored": stored, "written": new.written, "note": new.note, "result": new.result}
        self.run.rounds.get_or_create(number=new.number, defaults=fields)
        if stored:
            read = self.items().filter(was_read=True).exclude(conversation=None).values_list("conversation", flat=True)
            sources = [ContentSource(stored=stored, conversation_id=conversation_id) for conversation_id in read]
            ContentSource.objects.bulk_create(sources, ignore_conflicts=True)


def _expected(case: ImprovementCase) -> str:
    """Without the names of the checks, which say nothing of the fault."""
    checked = [value for check in case.checks for value in check.values() if not isinstance(value, bool)]
    return f"{case.expectation or case.preferred_response or ''} {dumps(checked)}"
