"""Adds up the calls that a run would make, taking conversations that exist as a guide to the new ones."""

from collections import Counter, defaultdict
from collections.abc import Coroutine, Sequence
from typing import Any

from django.utils import timezone

from evals.checks.check import Conduct
from evals.checks.conversation_judge import ConversationJudge, Criterion, Purpose
from evals.checks.replay_judge import Expected, ReplyJudge
from evals.runs.costs.sizes import METER, TOKENS_PER_MESSAGE, first_call, tokens
from evals.simulation.customer import Customer
from evals.simulation.recording import Recording, added_result
from evals.simulation.scenarios import MOST_SITUATIONS, Scenario, ScenarioWriter
from evals.simulation.world import World
from raiz.llm.calls import Allowance, Usage
from raiz.runtime.content import Content
from raiz.runtime.prompt import local_time
from raiz.runtime.target import make_target
from raiz.runtime.tools import BUILT_IN
from raiz.runtime.transcript import Contact, Reply, Said, ToolCall, replies

# Tokens that an answer is taken to have, until the agent's own runs say otherwise.
RULING, GRADE, SCENARIO, SITUATION, WORLD, WRAPPING = 70, 60, 90, 25, 250, 12
A_SCENARIO = Scenario(goal="x" * 100, facts=["x" * 200])
A_WORLD = "x" * 4 * WORLD


class Forecast:
    def __init__(self, content: Content, models: dict[str, str]) -> None:
        self.content, self.models = content, models
        self.weight = 1.0  # How many items each one that is measured stands for.
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._date = local_time(timezone.now(), content.timezone)

    @property
    def usage(self) -> dict[str, Usage]:
        return {
            model: Usage(**{name: round(count) for name, count in counts.items()})
            for model, counts in self._counts.items()
        }

    def reply(self, like: Reply) -> None:
        """A call for each of its tool calls, and one for its text. Each reads all that came before."""
        if self.content.endpoint:
            return  # What a deployment spends is its own.
        contact, tools = Contact.for_tests(""), Recording(like.history, like)
        agent = make_target(self.content, METER, "", now=timezone.now(), contact=contact, tools=tools)
        read = first_call(agent.take_turn(like.history, like.node_id))
        for call in like.tool_calls:
            asked = tokens(call["name"]) + tokens(call["arguments"])
            self._call("agent", read, asked + WRAPPING)
            read += asked + tokens(call.get("result", "")) + 2 * TOKENS_PER_MESSAGE
        self._call("agent", read, tokens(like.text))

    def ruling(self, standard: Expected, conduct: Conduct) -> None:
        self._call("judge", first_call(ReplyJudge(METER, "", standard).rule(conduct)), RULING)

    def add(self, role: str, work: Coroutine[Any, Any, object], written: int) -> None:
        """The one call that `work` makes to METER, with an answer of that many tokens."""
        self._call(role, first_call(work), written)

    def grades(
        self, criteria: tuple[Criterion, ...], transcript: Sequence[Said], purpose: Purpose | None = None
    ) -> None:
        judging = ConversationJudge(METER, "", criteria, purpose=purpose).rule(
            Conduct(self.content, transcript, now=timezone.now())
        )
        self._call("judge", first_call(judging), GRADE * (len(criteria) + bool(purpose)))

    def conversation(self, like: Sequence[Said], scenario: Scenario, fixed: Sequence[ToolCall] = ()) -> None:
        customer = Customer(METER, "", self.content.language, scenario, self._date)
        world = World(METER, "", self.content, self._date, scenario.world)
        for reply in replies(like):
            *before, said = reply.history or [Said("contact", "")]
            self._call("customer", first_call(customer.speak(before)), tokens(said.text) + WRAPPING)
            self.reply(reply)
            for call in reply.tool_calls if scenario.world else []:
                self._played(world.after(reply.history), call, fixed)

    def scenarios(self, count: int, behavior: str, test_data: str, with_worlds: bool) -> None:
        writer = ScenarioWriter(METER, "", self.content, behavior, test_data, self._date, with_worlds)
        situation, batch, each = "", writer.batch_size, SCENARIO + WORLD * with_worlds
        if count > batch:
            self._call("customer", first_call(writer.situations(count)), SITUATION * min(MOST_SITUATIONS, count // 2))
            situation = "x" * 4 * SITUATION
        for size, batches in Counter(min(batch, count - start) for start in range(0, count, batch)).items():
            self._call("customer", first_call(writer.write([situation] * size)), each * size, batches)

    def _played(self, world: World, call: ToolCall, fixed: Sequence[ToolCall]) -> None:
        """A call to a tool that the content no longer has stands for one to any of its tools."""
        tools, arguments = self.content.integration_skills, call["arguments"]
        is_fixed = isinstance(arguments, dict) and added_result(fixed, call["name"], arguments)
        if tools and call["name"] not in BUILT_IN and not is_fixed:
            playing = world.answer(tools[0], arguments, Contact.for_tests(""), Allowance(0))
            self._call("customer", first_call(playing), tokens(call.get("result", "")) + WRAPPING)

    def _call(self, role: str, read: int, written: int, times: int = 1) -> None:
        weight = self.weight * times
        counts = {"calls": weight, "input_tokens": weight * read, "output_tokens": weight * written}
        self._counts[self.models[role]].update(counts)
