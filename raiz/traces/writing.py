"""Makes stored conversations say what their spans say. A message that is already stored keeps its id."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from functools import partial

from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from raiz.agents.models import Agent
from raiz.common.access import Actor
from raiz.common.ids import new_id
from raiz.common.json import Json
from raiz.conversations import store
from raiz.conversations.models import Conversation, Message
from raiz.traces.models import Span, Stretch
from raiz.traces.steps import TracedLine, history_of
from raiz.traces.turns import Placed, hides_calls, messages_of

CHANNEL = "otlp"
FROM_SPANS = "otlp:"  # Begins the externalId of these messages. Any other was added by the team, and stays.


def write_conversations(
    agent: Agent, stretches: Sequence[Stretch], locked: Mapping[str, Conversation], firsts: Collection[str]
) -> None:
    """`firsts` are the stretches that no other of their conversation id comes before."""
    spans: dict[str, list[Placed]] = defaultdict(list)
    keys: dict[str, str] = {}
    rows = Span.objects.filter(stretch__in=[one.id for one in stretches])
    # Each batch reads all the steps of its conversations again, and Pydantic's parser is the quicker one.
    columns = rows.values_list("stretch_id", "key", "trace_id", "span_id", "run_id", "kind", Cast("step", TextField()))
    for stretch_id, key, trace_id, span_id, run_id, kind, step in columns:
        spans[stretch_id].append(Placed(trace_id, span_id, run_id, kind, from_json(step)))
        keys[stretch_id] = key or keys.get(stretch_id, "")
    stored: dict[str, list[Message]] = defaultdict(list)
    known = [one.conversation_id for one in stretches if one.conversation_id]
    for message in Message.objects.filter(conversation__in=known).order_by("conversation_id", "position"):
        stored[message.conversation_id].append(message)
    taken = set(agent.conversations.filter(external_id__in=keys.values()).values_list("external_id", flat=True))

    created, changed, emptied = [], [], []
    for stretch in stretches:
        wanted = messages_of(
            spans[stretch.id], partial(_history, agent, spans[stretch.id]), opens_the_chat=stretch.id in firsts
        )
        stretch.hides_calls = hides_calls(spans[stretch.id])
        if stretch.conversation_id:
            conversation = locked[stretch.conversation_id]
            if messages := _merged(stored[conversation.id], wanted):
                changed.append((conversation, stored[conversation.id], messages))
            else:  # Its spans turned out to have run inside a tool.
                emptied.append(conversation.id)
                stretch.conversation_id = None
        elif wanted:
            key = keys[stretch.id]
            external_id = f"{key[:160]}#{stretch.id}" if key in taken or not key else key
            taken.add(key)
            conversation = Conversation(
                workspace_id=agent.workspace_id, agent_id=agent.id, external_id=external_id, channel=CHANNEL
            )
            stretch.conversation_id = conversation.id
            created.append((conversation, [_message(fields) for fields in wanted]))
    store.add_new(created)
    store.replace_messages(changed)
    if emptied:
        Stretch.objects.filter(conversation__in=emptied).update(conversation=None)
        store.erase(Actor.system(agent.workspace), Conversation.objects.filter(pk__in=emptied))


def _history(agent: Agent, spans: list[Placed], digest: str) -> list[TracedLine]:
    if not digest:
        return []
    span = next(span for span in spans if span.step["history"] == digest)
    stored = Span.objects.filter(pk=Span.id_of(agent.id, span.trace_id, span.span_id))
    return history_of(stored.values_list("history", flat=True).get())


def _merged(stored: list[Message], wanted: list[Json]) -> list[Message]:
    traced: list[Message] = []
    added_after: dict[int, list[Message]] = defaultdict(list)
    for message in stored:
        is_traced = (message.external_id or "").startswith(FROM_SPANS)
        (traced if is_traced else added_after[len(traced)]).append(message)
    old, new = [(one.role, one.text) for one in traced], [(one["role"], one["text"]) for one in wanted]
    if new[: len(old)] == old:
        same = {at: at for at in range(len(old))}
    else:
        blocks = SequenceMatcher(None, old, new).get_matching_blocks()
        same = {block.b + step: block.a + step for block in blocks for step in range(block.size)}
    merged, passed = added_after.pop(0, []), 0
    for at, fields in enumerate(wanted):
        if at not in same:
            merged.append(_message(fields))
            continue
        kept = traced[same[at]]
        merged += [one for place in range(passed + 1, same[at] + 1) for one in added_after.pop(place, [])]
        is_unchanged = all(getattr(kept, name) == value for name, value in fields.items())
        merged.append(kept if is_unchanged else _message(fields, kept.id))
        passed = same[at] + 1
        merged += added_after.pop(passed, [])
    return merged + [one for rest in added_after.values() for one in rest]


def _message(fields: Json, message_id: str = "") -> Message:
    message_id = message_id or new_id(Message.prefix)
    return Message(id=message_id, external_id=FROM_SPANS + message_id, **fields)
