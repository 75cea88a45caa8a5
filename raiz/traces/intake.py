"""Finds the conversation of each span that arrives, and brings those conversations up to date."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from django.utils import timezone

from raiz.agents.models import Agent
from raiz.common.bulk import insert_many, update_many
from raiz.conversations.limits import SILENCE
from raiz.conversations.models import Conversation
from raiz.traces.models import Fate, Span, Stretch, Tally
from raiz.traces.otlp import SentSpan
from raiz.traces.steps import AGENT, TOOL, Unusable, key_of, kind_of, step_of
from raiz.traces.turns import moment
from raiz.traces.writing import write_conversations

MAX_SPANS_IN_CONVERSATION = 2_000
MAX_DEPTH = 100  # How far above a span its conversation is looked for.
CLOCK_ERROR = timedelta(days=1)
_PLACING = ("key", "digest", "run_id", "stretch_id")
_IDS = re.compile(r"(?!0{32})[0-9a-f]{32}:[0-9a-f]{16}:([0-9a-f]{16})?").fullmatch
# What a program writes for a missing value. As an id, it would gather strangers into one conversation.
_NO_VALUE = {"none", "null", "nil", "undefined", "unknown", "default", "nan"}


class Intake:
    """One batch of an agent's spans. They are read as it is made, and `store` needs a transaction."""

    def __init__(self, agent: Agent, sent: Iterable[SentSpan]) -> None:
        self.agent, self.now = agent, timezone.now()
        self.fates = Counter[Fate]()
        self.stretches: dict[str, list[Stretch]] = defaultdict(list)  # By digest.
        self.touched: dict[str, Stretch] = {}
        self.read = list(self._read(sent))

    def store(self) -> Counter[Fate]:
        Tally.lock(self.agent.id)
        traces = {span.trace_id for span, _fate in self.read}
        known = Span.objects.filter(agent=self.agent, trace_id__in=traces).defer("history")
        spans = {span.id: span for span in known}
        before = {span.id: _placing(span) for span in spans.values()}
        for span, fate in self.read:
            if cause := Fate.REPEATED if span.id in spans else fate:
                self.fates[cause] += 1
            spans.setdefault(span.id, span)
        usable = sorted((span for span in spans.values() if span.step), key=lambda span: span.step["start"])
        is_inner = {span.id: self._look_above(span, spans) for span in sorted(usable, key=_agents_first)}
        self._load_stretches({span.digest for span in usable if span.digest})
        for span in usable:
            self._place(span, is_inner=is_inner[span.id], has_moved=before.get(span.id) != _placing(span))
        insert_many(Stretch, [stretch for stretch in self.touched.values() if stretch._state.adding])
        insert_many(Span, [span for span in spans.values() if span.id not in before])
        moved = [spans[key] for key, placing in before.items() if placing != _placing(spans[key])]
        cleared = [span.id for span in moved if "history" not in span.get_deferred_fields()]
        Span.objects.filter(pk__in=cleared).update(history="")
        update_many(Span, {span.id: {name: getattr(span, name) for name in (*_PLACING, "step")} for span in moved})
        self._write()
        for fate, count in self.fates.items():
            if count:
                Tally.add(self.agent.id, fate, count)
        return self.fates

    def _read(self, sent: Iterable[SentSpan]) -> Iterator[tuple[Span, Fate | None]]:
        latest = (self.now + CLOCK_ERROR).timestamp() * 1e9
        for one in sent:
            if not (_IDS(f"{one.trace_id}:{one.span_id}:{one.parent_id}") and 0 < one.start_ns <= one.end_ns < latest):
                self.fates[Fate.INVALID] += 1
                continue
            kind, key = kind_of(one), key_of(one)
            key = "" if key.lower() in _NO_VALUE else key
            try:
                (step, history), fate = step_of(one, kind), None
            except Unusable as unusable:
                step, history, fate = None, "", unusable.fate
            span = Span(
                id=Span.id_of(self.agent.id, one.trace_id, one.span_id),
                agent_id=self.agent.id,
                trace_id=one.trace_id,
                span_id=one.span_id,
                parent_id=one.parent_id if one.parent_id.strip("0") else "",
                kind=kind,
                key=key[:200],
                digest=key and hashlib.sha256(f"{self.agent.id}:{key}".encode()).hexdigest()[:32],
                step=step,
                history=history,
                run_id=one.span_id if kind == AGENT else "",
                stretch_id=None,
                created_at=self.now,
            )
            yield span, fate

    def _look_above(self, span: Span, spans: dict[str, Span]) -> bool:
        """Gives it the nearest conversation id and its run, and says whether it ran inside a tool.

        It never takes an id from beside it, since one trace may serve many contacts.
        """
        above = span
        for _level in range(MAX_DEPTH):
            if not above.parent_id:
                if not span.digest:
                    self._drop(span, Fate.NO_CONVERSATION)
                break
            if not (parent := spans.get(Span.id_of(self.agent.id, span.trace_id, above.parent_id))):
                break
            above = parent
            if above.kind == TOOL:
                return True
            if not span.digest:
                span.key, span.digest = above.key, above.digest
            if above.kind == AGENT and above.step and above.digest == span.digest != "":
                span.run_id = above.span_id
        return False

    def _load_stretches(self, digests: set[str]) -> None:
        stretches = Stretch.objects.filter(agent=self.agent, digest__in=digests)
        # Locked before they are read, so that an erasure is either seen here or waits.
        locked = Conversation.objects.filter(pk__in=stretches.exclude(heard_at=None).values("conversation"))
        self.conversations = {one.id: one for one in locked.select_for_update(no_key=True).order_by("id")}
        for stretch in stretches.order_by("first_at"):
            self.stretches[stretch.digest].append(stretch)

    def _place(self, span: Span, *, is_inner: bool, has_moved: bool) -> None:
        if not span.step:
            return
        chat = self.stretches[span.digest]
        if span.stretch_id:
            own = next(stretch for stretch in chat if stretch.id == span.stretch_id)
            if own.erased_at:
                span.step, span.history, span.key = None, "", ""
            elif is_inner or has_moved:
                self.touched[own.id] = own
            if is_inner and span.step:
                self.fates[Fate.USED] -= 1
                self._drop(span, Fate.INNER)
        elif is_inner:
            self._drop(span, Fate.INNER)
        elif span.digest:
            self._join(span, chat, moment(span.step["start"]))

    def _join(self, span: Span, chat: list[Stretch], time: datetime) -> None:
        near = (one for one in chat if one.first_at - SILENCE < time < one.last_at + SILENCE)
        stretch = next((one for one in near if not one.erased_at or time <= one.erased_at), None)
        if stretch is None:
            stretch = Stretch(
                agent_id=self.agent.id, digest=span.digest, first_at=time, last_at=time, heard_at=self.now
            )
            # A later conversation may hold this one's messages as its history.
            self.touched |= {one.id: one for one in chat if one.first_at > time and one.heard_at and not one.erased_at}
            chat.append(stretch)
        if stretch.erased_at:
            span.key = ""
            self._drop(span, Fate.ERASED)
        elif not stretch.heard_at:
            self._drop(span, Fate.TOO_LATE)
        elif stretch.span_count >= MAX_SPANS_IN_CONVERSATION:
            self._drop(span, Fate.TOO_LONG)
        else:
            stretch.first_at, stretch.last_at = min(stretch.first_at, time), max(stretch.last_at, time)
            stretch.span_count += 1
            span.stretch_id, self.touched[stretch.id] = stretch.id, stretch
            self.fates[Fate.USED] += 1
            if any(one.erased_at for one in chat):
                self._leave_out_the_past(span, stretch)

    def _leave_out_the_past(self, span: Span, stretch: Stretch) -> None:
        """It repeats an erased conversation: as history, and until a reply comes, as messages that got none."""
        span.history = ""
        conversation = self.conversations.get(stretch.conversation_id or "")
        if span.step and not (conversation and conversation.has_reply):
            span.step["asked"] = span.step["asked"][-1:]

    def _drop(self, span: Span, fate: Fate) -> None:
        span.step, span.history, span.stretch_id = None, "", None
        self.fates[fate] += 1

    def _write(self) -> None:
        touched = list(self.touched.values())
        firsts = {min(chat, key=lambda one: one.first_at).id for chat in self.stretches.values() if chat}
        write_conversations(self.agent, touched, self.conversations, firsts)
        kept = ("conversation_id", "first_at", "last_at", "span_count", "hides_calls")
        changes = {one.id: {name: getattr(one, name) for name in kept} | {"heard_at": self.now} for one in touched}
        update_many(Stretch, changes)


def _agents_first(span: Span) -> bool:
    """An agent span must have its conversation id before those under it can tell whether they share it."""
    return span.kind != AGENT


def _placing(span: Span) -> tuple[object, ...]:
    return span.key, span.digest, span.run_id, span.stretch_id, span.step is None
