"""Pydantic AI, traced by the real OpenTelemetry SDK. Only its model is scripted."""

import asyncio
import random
from contextlib import suppress
from datetime import timedelta

import pytest
from django.utils import timezone
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.capabilities import Instrumentation
from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.instrumented import InstrumentationSettings

from evals.runs.evaluations.live import draw
from raiz.conversations import sweeps
from raiz.conversations.models import Conversation, Message
from raiz.traces.models import Span, Stretch
from raiz.traces.operations import get_trace_status
from raiz.workspaces.operations.credentials import create_key

SLOTS = {"horas": ["09:00"]}


def looks_up(site):
    return [ThinkingPart("Pienso"), TextPart("Déjame ver."), ToolCallPart("buscar", {"sede": site})]


class Clinic:
    def __init__(self, processor=None, **options):
        self.finished, self.answers, self.histories = InMemorySpanExporter(), [], {}
        self.provider = TracerProvider(resource=Resource({"service.version": "2027.1"}), shutdown_on_exit=False)
        self.provider.add_span_processor(processor or SimpleSpanProcessor(self.finished))
        traced = [Instrumentation(InstrumentationSettings(tracer_provider=self.provider, **options))]
        self.agent = Agent(FunctionModel(self._answer), instructions="Agendas citas.", capabilities=traced)
        helper = Agent(FunctionModel(self._answer), capabilities=traced)

        @self.agent.tool_plain
        async def buscar(sede: str):
            if sede == "rota":
                raise ConnectionError
            return (await helper.run("Consulta interna")).output if sede == "delegada" else SLOTS

        @self.agent.output_validator
        async def polite(reply: str):
            if reply == "Grosería":
                raise ModelRetry("Sé amable")
            return reply

    async def _answer(self, messages, info):
        if (answer := self.answers.pop(0)) is None:
            raise TimeoutError
        return ModelResponse([TextPart(answer)] if isinstance(answer, str) else answer)

    def turn(self, chat, text, *answers):
        self.answers = list(answers)
        with suppress(TimeoutError, ConnectionError):
            run = self.agent.run(text, conversation_id=chat, message_history=self.histories.get(chat))
            self.histories[chat] = asyncio.run(run).all_messages()

    @property
    def spans(self):
        return list(self.finished.get_finished_spans())


def hold_two_chats(clinic):
    clinic.turn("ana", "Hola", "¿Sí?")
    clinic.turn("beto", "Hola", "¿Sí?")
    clinic.turn("ana", "Cita en Norte", looks_up("Norte"), "Grosería", "Hay a las 9.")
    clinic.turn("beto", "Cita en Sur", looks_up("delegada"), "Respuesta interna", "No hay.")
    clinic.turn("ana", "Sí", "Listo")
    clinic.turn("ana", "Sí", "Listo")
    clinic.turn("beto", "¿Y mañana?", looks_up("rota"))
    clinic.turn("beto", "¿Hola?", None)
    clinic.turn("beto", "Adiós", "Adiós")


HELLO = [("contact", "Hola"), ("agent", "¿Sí?")]
TWO_CHATS = {
    "ana": [
        *HELLO,
        *[("contact", "Cita en Norte"), ("agent", "Déjame ver.\n\nHay a las 9.")],
        *[("contact", "Sí"), ("agent", "Listo")] * 2,
    ],
    "beto": [
        *HELLO,
        *[("contact", "Cita en Sur"), ("agent", "Déjame ver.\n\nNo hay.")],
        *[("contact", "¿Y mañana?"), ("agent", ""), ("contact", "¿Hola?"), ("agent", "")],
        *[("contact", "Adiós"), ("agent", "Adiós")],
    ],
}


def test_the_real_exporter_delivers_conversations_that_close_and_are_drawn(
    admin, agent, live_server, address, chats, monkeypatch
):
    _, key = create_key(admin, name="Trazas", scopes=["raiz:conversations:write"])
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", live_server.url + address)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_HEADERS", f"Authorization=Bearer%20{key}")
    clinic = Clinic(BatchSpanProcessor(OTLPSpanExporter(compression=Compression.Gzip), max_export_batch_size=7))
    hold_two_chats(clinic)
    clinic.provider.shutdown()

    assert chats() == TWO_CHATS
    booked = Message.objects.get(text__endswith="Hay a las 9.")
    assert booked.tool_calls == [{"name": "buscar", "arguments": {"sede": "Norte"}, "result": SLOTS}]
    assert booked.release == "2027.1"
    asked = Message.objects.get(text="Cita en Norte")
    assert booked.latency_ms == (booked.sent_at - asked.sent_at) // timedelta(milliseconds=1)
    broken_tool, silent_model = Message.objects.filter(status="failed")
    assert (list(broken_tool.tool_calls[0]["result"]), silent_model.tool_calls) == (["error"], [])
    assert get_trace_status(admin, agent.id).lost == 0

    tomorrow = timezone.now() + timedelta(hours=25)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    sweeps.close_idle()
    assert len(draw(agent, "all", 50)) == 2


@pytest.mark.parametrize("options", [{}, {"version": 6}, {"include_message_history": False}], ids=str)
@pytest.mark.slow
def test_no_order_batching_or_repeat_changes_what_is_stored(options, admin, agent, send, chats):
    clinic = Clinic(**options)
    hold_two_chats(clinic)
    columns = "conversation__external_id", "position", "sent_at", "latency_ms", "status", "tool_calls", "release"
    outcomes = []
    for seed in range(6):
        chance = random.Random(seed)
        spans = clinic.spans + chance.choices(clinic.spans, k=10)
        chance.shuffle(spans)
        while spans:
            size = chance.choice([1, 1, 3, 12])
            send(spans[:size])
            del spans[:size]
        assert chats() == TWO_CHATS, seed
        outcomes.append(list(Message.objects.order_by(*columns[:2]).values_list(*columns)))
        assert sorted(Conversation.objects.values_list("message_count", flat=True)) == [8, 10]
        for model in (Span, Stretch, Conversation):
            model.objects.all().delete()
    assert all(outcome == outcomes[0] for outcome in outcomes)


def test_the_last_turn_alone_brings_the_history_without_what_the_contact_never_read(send, chats):
    clinic = Clinic()
    hold_two_chats(clinic)
    send([[span for span in clinic.spans if span.attributes["gen_ai.conversation.id"] == "ana"][-1]])
    assert chats() == {"ana": TWO_CHATS["ana"]}
    assert Message.objects.get(text__endswith="Hay a las 9.").tool_calls[0]["result"] == SLOTS


def test_spans_without_content_are_counted_and_make_no_conversation(admin, agent, send, chats):
    clinic = Clinic(include_content=False)
    hold_two_chats(clinic)
    send(clinic.spans)
    assert chats() == {}
    assert get_trace_status(admin, agent.id).unused[0].fate == "no_content"
