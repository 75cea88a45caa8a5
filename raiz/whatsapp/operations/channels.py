"""Connecting and looking after a number. Only admins can."""

import secrets
from dataclasses import dataclass
from typing import TypedDict, Unpack

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from raiz.agents.models import Agent
from raiz.agents.operations.agents import lock_agent
from raiz.agents.problems import require_fit_for_a_number
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, InvalidState
from raiz.common.lookups import found
from raiz.whatsapp import codes, graph
from raiz.whatsapp.alerts import clear_problem
from raiz.whatsapp.models import Channel, HeldBy
from raiz.whatsapp.outbound.takeovers import give_all_to_agent, held_only_by
from raiz.workspaces.providers import lineup_of


class ChannelFields(TypedDict, total=False):
    agent_id: str
    business_account_id: str
    access_token: str
    app_secret: str
    agent_answers: bool
    holding_message: str


@dataclass(frozen=True)
class LinkCheck:
    subject: str
    advice: str  # Empty when it works.


@needs(Scope.ADMIN)
def list_channels(actor: Actor) -> list[Channel]:
    return list(_connected(actor).select_related("agent").order_by("id"))


@needs(Scope.ADMIN)
def get_channel(actor: Actor, channel_id: str) -> Channel:
    return found(_connected(actor), channel_id)


@needs(Scope.ADMIN)
def connect_channel(actor: Actor, *, phone_number_id: str, **fields: Unpack[ChannelFields]) -> Channel:
    """Nothing is stored unless Meta accepts the token. A number that was connected before resumes its conversations."""
    found(Agent.objects.filter(workspace=actor.workspace), fields["agent_id"])
    channel = Channel(
        workspace=actor.workspace, phone_number_id=phone_number_id, verify_token=secrets.token_urlsafe(24), **fields
    )
    _introduce(channel)
    earlier = actor.workspace.channels.filter(phone_number_id=channel.phone_number_id, is_connected=False).first()
    if earlier:
        channel.id, channel.history_progress = earlier.id, earlier.history_progress
        channel.holding_message = earlier.holding_message
    try:
        with transaction.atomic():
            _require_able_agent(actor, channel)
            channel.save(force_update=bool(earlier))
    except IntegrityError:
        raise InvalidInput.of("phoneNumberId", _("This number is already connected. Disconnect it first.")) from None
    return channel


@needs(Scope.ADMIN)
def update_channel(actor: Actor, channel_id: str, **fields: Unpack[ChannelFields]) -> Channel:
    """Another agent takes the conversations that begin from now on. Switched on, it answers those who waited."""
    channel = get_channel(actor, channel_id)
    found(Agent.objects.filter(workspace=actor.workspace), fields.get("agent_id", channel.agent_id))
    changes = {name: value for name, value in fields.items() if value != getattr(channel, name)}
    for name, value in changes.items():
        setattr(channel, name, value)
    if changes.keys() & {"access_token", "business_account_id"}:
        _introduce(channel)
        changes |= {"display_number": channel.display_number, "display_name": channel.display_name, "problem": ""}
    if "app_secret" in changes:
        changes["bad_signature_at"] = None
    if not channel.verify_token:  # The secret key that encrypted it was lost.
        changes["verify_token"] = secrets.token_urlsafe(24)
    with transaction.atomic():
        if changes.keys() & {"agent_id", "agent_answers"}:
            _require_able_agent(actor, channel)
        _connected(actor).filter(pk=channel.pk).update(**changes)
    if changes.get("agent_answers"):
        give_all_to_agent(held_only_by(channel.threads.all(), HeldBy.SWITCH))
    return get_channel(actor, channel_id)


@needs(Scope.ADMIN)
def disconnect_channel(actor: Actor, channel_id: str) -> None:
    """Conversations stay. Those with an answer pending go to the team."""
    wiped = {"access_token": "", "app_secret": "", "verify_token": ""}
    _connected(actor).filter(pk=get_channel(actor, channel_id).pk).update(is_connected=False, **wiped)


@needs(Scope.ADMIN)
def check_channel(actor: Actor, channel_id: str) -> list[LinkCheck]:
    """Tries each link between a contact and the agent, without writing to anyone."""
    channel, refusal, undelivered, no_webhook, no_model = get_channel(actor, channel_id), "", "", "", ""
    try:
        _introduce(channel)
        # Meta refuses a message for other causes too, and only a delivery shows that one of those is mended.
        if channel.problem in (*codes.BAD_TOKEN, *codes.NO_PERMISSION, codes.BAD_SIGNATURE, codes.HISTORY_DECLINED):
            clear_problem(channel)
        elif channel.problem:
            undelivered = codes.explain(channel.problem)
    except InvalidInput as error:
        refusal = next(iter(error.details.values()))[0]
    except InvalidState as error:
        refusal = error.message
    if not channel.app_secret or channel.bad_signature_at:
        no_webhook = codes.explain(codes.BAD_SIGNATURE)
    elif not channel.last_webhook_at:
        no_webhook = _("Nothing has arrived yet. Set up the webhook in Meta, then write to the number.")
    if not lineup_of(channel.workspace_id).is_configured:
        no_model = _("No model is connected, so every conversation goes to the team.")
    return [
        LinkCheck(_("Meta accepts the access token"), refusal),
        LinkCheck(_("Messages reach Raíz"), no_webhook),
        LinkCheck(_("The agent has a model"), no_model),
        *(
            [LinkCheck(_("The agent's latest turn"), codes.explain(channel.turn_problem))]
            if channel.turn_problem
            else []
        ),
        *([LinkCheck(_("The latest message sent"), undelivered)] if undelivered else []),
    ]


@needs(Scope.ADMIN)
def request_history(actor: Actor, channel_id: str) -> None:
    try:
        graph.request_history(get_channel(actor, channel_id))
    except graph.GraphError as error:
        limits = _("Meta shares the history once, within a day of linking a number that is on the Business app.")
        raise InvalidState(f"{codes.explain(error.code)} {limits}") from None


def _connected(actor: Actor) -> QuerySet[Channel]:
    return actor.workspace.channels.filter(is_connected=True)


def _require_able_agent(actor: Actor, channel: Channel) -> None:
    """Under the agent's lock, so that nobody publishes a tool with no address at the same moment."""
    agent = lock_agent(actor, channel.agent_id)
    if channel.agent_answers:
        require_fit_for_a_number(agent.content)


def _introduce(channel: Channel) -> None:
    """Learn the number's name and subscribe to its account, which proves the token and both ids."""
    field = "phoneNumberId"
    try:
        channel.display_number, channel.display_name = graph.describe_number(channel)
        field = "businessAccountId"
        graph.subscribe(channel)
    except graph.GraphError as error:
        remedy = codes.remedy_for(error.code)
        if remedy == codes.Remedy.FIX_CHANNEL:
            is_token = error.code in codes.BAD_TOKEN
            advice = _("Meta refused this token. Copy it again, or make a new one.") if is_token else ""
            raise InvalidInput.of("accessToken", advice or codes.explain(error.code)) from None
        if remedy == codes.Remedy.RETRY or error.code == codes.NO_OUTCOME:
            raise InvalidState(_("Meta is not answering. Check the server's connection, and try again.")) from None
        advice = _("Meta knows no such id for this token. Copy it from WhatsApp › API Setup in your Meta app.")
        raise InvalidInput.of(field, advice) from None
