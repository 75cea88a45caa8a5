"""Evaluations in which a model plays the customers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle

from django.utils import timezone

from evals.cases.inputs import recorded_forms
from evals.checks.check import Conduct
from evals.checks.conversation_judge import Purpose
from evals.runs.engine.session import Session
from evals.runs.evaluations.job import EvaluationJob
from evals.runs.evaluations.models import EvaluationResult
from evals.simulation.conversation import Progress, Simulation
from evals.simulation.customer import Customer
from evals.simulation.scenarios import Scenario, ScenarioWriter
from evals.simulation.world import World
from raiz.agents.models import Agent
from raiz.common.bulk import update_many
from raiz.common.ids import new_id
from raiz.common.json import Json
from raiz.conversations import store
from raiz.conversations.models import CloseReason, Conversation, Message, Origin
from raiz.llm.errors import Failed, Failure
from raiz.runtime.content import Content
from raiz.runtime.prompt import local_time
from raiz.runtime.target import make_target
from raiz.runtime.tools import ToolSource
from raiz.runtime.transcript import Contact, Said
from raiz.runtime.turn import Target
from raiz.workspaces.secrets import integrations_of


def spread(personalities: list[Json], count: int) -> list[EvaluationResult]:
    keys = cycle(personality["key"] for personality in personalities)
    return [EvaluationResult(personality=next(keys)) for _ in range(count)]


class SimulatedJob(EvaluationJob[Progress]):
    def __init__(self, run_id: str) -> None:
        super().__init__(run_id)
        self.integrations = integrations_of(self.run.workspace_id, simulating=True)
        self.forms = recorded_forms(self.run.agent_id) if self.run.has_worlds else {}
        self.version_id = self.run.agent.versions.filter(stored=self.run.stored).values_list("id", flat=True).last()
        # One clock for the whole run keeps every prompt's beginning the same, and so in the provider's cache.
        self.now = self.run.clock
        self.date = local_time(self.now, self.content.timezone)

    def load(self, items: list[EvaluationResult]) -> list[Progress]:
        return [Progress.model_validate(item.progress) for item in items]

    async def prepare(self, session: Session) -> None:
        items = await session.read(lambda: list(self.items().order_by("position")))
        unwritten = [item for item in items if item.scenario is None and item.finished_at is None]
        if not unwritten:
            return
        config, model = self.run.config, self.run.model_names["customer"]
        behavior, test_data = config["behavior"], config.get("testData", "")
        writer = ScenarioWriter(
            session.models, model, self.content, behavior, test_data, self.date, self.run.has_worlds
        )
        writer.seen = {Scenario(**item.scenario).fingerprint for item in items if item.scenario}
        # Consecutive items share a situation, and so meet it with different personalities and in the same batch.
        situations = await writer.situations(len(items))

        async def write(batch: list[EvaluationResult]) -> None:
            scenarios = await writer.write(
                [situations[item.position * len(situations) // len(items)] for item in batch]
            )
            for item, scenario in zip(batch, scenarios, strict=True):
                session.save_with_others(self._update, (item, {"scenario": scenario.model_dump()}))

        size = writer.batch_size
        await session.for_each(write, (unwritten[start : start + size] for start in range(0, len(unwritten), size)))
        await session.flush()

    async def work(self, session: Session, item: EvaluationResult, source: Progress) -> None:
        scenario, player = Scenario.model_validate(self.run.scenario_of(item)), self.run.model_names["customer"]
        world = World(session.models, player, self.content, self.date, scenario.world, forms=self.forms)
        conversation_id, endpoint = item.id, self.content.endpoint
        if endpoint and endpoint.keeps_memory and not source.closing:
            # It may remember a turn that was never saved here, so an interrupted conversation begins anew.
            conversation_id, source = new_id("cnv"), Progress()
        progress = source

        async def note_change(history: Sequence[Said]) -> None:
            """If the worker dies now, the turn must not be taken again: it could book twice."""
            interrupted = progress.model_copy(update={"transcript": history}).failed(Failed(Failure.INTERRUPTED))
            session.save_with_others(self._save_progress, (item, interrupted))
            await session.flush()

        def agent_for(history: Sequence[Said]) -> Target:
            tools: ToolSource = world.after(history)
            if not self.run.has_worlds:
                tools = replace(self.integrations, before_change=partial(note_change, history))
            model, contact = self.run.model_names.get("agent", ""), Contact.for_tests(conversation_id)
            return make_target(
                self.content,
                session.models,
                model,
                now=self.now,
                contact=contact,
                tools=tools,
                deployments=session.deployments,
            )

        customer = Customer(session.models, player, self.content.language, scenario, self.date)
        async for progress in Simulation(customer, agent_for).turns(source):
            session.save_with_others(self._save_progress, (item, progress))
        progress = progress.model_copy(update={"transcript": [*map(self._with_version, progress.transcript)]})
        assert progress.closing
        conduct = Conduct(self.content, progress.transcript, (), progress.escalated, progress.handed_off, self.now)
        if progress.failure:
            result = await self.cut_short(conduct, Failed(*progress.failure))
        elif progress.closing.reason == CloseReason.ERROR:  # The flow's own ending says so.
            result = await self.cut_short(conduct, None)
        else:
            purpose = Purpose(self.run.config["behavior"], scenario.goal)
            result = await self.score(self.masks.masked(session.models, None), conduct, {}, purpose)
        session.save_with_others(self._store, (item, progress, result))

    def _with_version(self, said: Said) -> Said:
        return replace(said, agent_version_id=self.version_id) if said.role == "agent" else said

    def _save_progress(self, entries: list[tuple[EvaluationResult, Progress]]) -> None:
        latest = dict(entries)
        self._update([(item, {"progress": progress.model_dump(mode="json")}) for item, progress in latest.items()])

    def _update(self, entries: list[tuple[EvaluationResult, Json]]) -> set[str]:
        """Returns the ids that it changed: a finished result stays as it is."""
        unfinished = EvaluationResult.objects.filter(pk__in=[item.pk for item, _fields in entries], finished_at=None)
        ids = set(unfinished.values_list("pk", flat=True))
        update_many(EvaluationResult, {item.pk: fields for item, fields in entries if item.pk in ids})
        return ids

    def _store(self, entries: list[tuple[EvaluationResult, Progress, Json]]) -> None:
        created, endings = {}, []
        for item, progress, result in entries:
            conversation, _messages = created[item.pk] = self._as_conversation(progress)
            closing = {"close_reason": conversation.close_reason, "close_label": conversation.close_label}
            ended = {"conversation_id": conversation.id, "finished_at": timezone.now(), "progress": {}}
            endings.append((item, closing | ended | result))
        store.add_new([created[key] for key in self._update(endings)])

    def _as_conversation(self, progress: Progress) -> tuple[Conversation, list[Message]]:
        assert progress.closing
        reason, label = progress.closing
        conversation = Conversation(
            workspace_id=self.run.workspace_id,
            agent_id=self.run.agent_id,
            origin=Origin.SIMULATED,
            escalated=progress.escalated,
            handed_off=reason == CloseReason.HANDOFF,
        )
        conversation.close(reason, label, timezone.now())
        code = progress.failure[0] if progress.failure else None
        return conversation, [Message.from_said(said, code if said.failed else None) for said in progress.transcript]


def simulated_content(agent: Agent, candidate: Json | None) -> Content:
    """A candidate is the live content with some fields replaced, as in a replay."""
    return agent.draft.content if candidate is None else agent.content.replacing(candidate)
