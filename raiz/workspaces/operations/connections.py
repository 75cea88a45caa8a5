"""A workspace's connections to model providers, and the model for each role, as an admin sets and tests them."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from urllib.parse import urlsplit

from django.core.validators import RegexValidator
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, NotFound
from raiz.llm.errors import Failed, ProviderDown
from raiz.llm.lineup import CONNECTION_NAME, ROLES, Lineup, split
from raiz.llm.probe import ProbeFinding, listed_models, probe
from raiz.llm.provider import AGENT, OFF, PRESETS, SERVER, TRANSCRIPTION, Provider, kind_at
from raiz.web.serializers import Input, Name
from raiz.workspaces.models import ModelConnection, Workspace
from raiz.workspaces.providers import configured_lineup, explain, lineup_of, own_provider

MAX_NAME = 40
# A bare name is a host too, such as a container's.
ADDRESS = RegexValidator(
    r"\Ahttps?://([a-zA-Z0-9_-]{1,63}(\.[a-zA-Z0-9_-]{1,63})*|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w.~%/-]*)?\Z",
    gettext_lazy("Give an address such as http://localhost:11434/v1, with no password or query in it."),
)
KEY = RegexValidator(r"\A[!-~]+\Z", gettext_lazy("Paste the key alone, with no spaces or accents."))


@dataclass(frozen=True)
class ConnectionForm:
    """A connection as an admin describes it. An empty key keeps the saved one, unless `no_key` is set."""

    kind: str = "openai"
    name: str = ""
    base_url: str = ""
    api_key: str = ""
    no_key: bool = False
    model: str = ""
    max_concurrency: int | None = None
    turn_timeout: float | None = None


class ConnectionInput(Input):
    kind = serializers.ChoiceField(list(PRESETS), default="openai")
    name = Name(MAX_NAME, allow_blank=True, default="")
    base_url = Name(500, allow_blank=True, default="", validators=[ADDRESS])
    api_key = Name(2000, allow_blank=True, default="", validators=[KEY])
    no_key = serializers.BooleanField(default=False)
    model = Name(allow_blank=True, default="")
    max_concurrency = serializers.IntegerField(min_value=1, max_value=256, default=None)
    turn_timeout = serializers.IntegerField(min_value=5, max_value=600, default=None)

    def validate_baseUrl(self, address: str) -> str:
        try:
            urlsplit(address).port  # noqa: B018
        except ValueError:
            raise serializers.ValidationError(ADDRESS.message) from None
        return address.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")


@needs(Scope.ADMIN)
def get_connection(actor: Actor, name: str) -> ModelConnection:
    if not (re.fullmatch(CONNECTION_NAME, name) and (found := actor.workspace.connections.filter(name=name).first())):
        raise NotFound(_("This workspace has no connection with that name."))
    return found


@needs(Scope.ADMIN)
def get_lineup(actor: Actor) -> Lineup:
    return lineup_of(actor.workspace.id)


@needs(Scope.ADMIN)
@transaction.atomic
def add_connection(actor: Actor, typed: ConnectionForm, *, for_every_role: bool = False) -> ModelConnection:
    """Whatever model already answers patients goes on doing so, unless `for_every_role` is set."""
    choices, before = _locked_choices(actor), lineup_of(actor.workspace.id)
    connection = _with_model(_described(actor, typed))
    connection.name = _free_name(typed, before)
    connection.save()
    if for_every_role or not before.is_configured:
        choices = {role: OFF for role, choice in choices.items() if choice == OFF} | {AGENT: f"{connection.name}::"}
    _save_choices(actor, {AGENT: f"{before.main.name}::"} | choices)
    return connection


@needs(Scope.ADMIN)
def update_connection(actor: Actor, name: str, typed: ConnectionForm) -> None:
    """Its name stays, because agents and runs cite it."""
    _with_model(_described(actor, typed, name)).save()


@needs(Scope.ADMIN)
@transaction.atomic
def remove_connection(actor: Actor, name: str) -> None:
    choices = _locked_choices(actor)
    get_connection(actor, name).delete()
    _save_choices(actor, {role: choice for role, choice in choices.items() if split(choice)[0] != name})


@needs(Scope.ADMIN)
@transaction.atomic
def choose_models(actor: Actor, wanted: Mapping[str, tuple[str, str]]) -> None:
    """A connection and a model for each role or alias. With no connection it follows the agent's."""
    _locked_choices(actor)
    lineup, choices = lineup_of(actor.workspace.id), {}
    agents = wanted.get(AGENT, ("", ""))[0] or lineup.main.name
    for role in ROLES:
        connection, model = wanted.get(role, ("", ""))
        if role == TRANSCRIPTION and connection == OFF:
            choices[role] = OFF
        elif connection or model or role == AGENT:
            choices[role] = _choice(role, lineup.providers.get(connection or agents), model)
            if connection == SERVER != agents and lineup.providers[SERVER].is_trial:
                raise InvalidInput.of(role, _("The trial model can only take a role if the agents use it too."))
    _save_choices(actor, choices)


@needs(Scope.ADMIN)
def list_models(actor: Actor, name: str) -> list[str]:
    """What a saved connection, or the server's, says that it offers."""
    lineup = lineup_of(actor.workspace.id)
    provider = lineup.providers.get(name or lineup.main.name)
    return _listed(provider) if provider and provider.is_configured else []


@needs(Scope.ADMIN)
def list_models_at(actor: Actor, typed: ConnectionForm, name: str = "") -> list[str]:
    return _listed(own_provider(_described(actor, typed, name)))


@needs(Scope.ADMIN)
def try_connection(actor: Actor, typed: ConnectionForm, name: str = "") -> list[ProbeFinding]:
    """Call the model as it was described, and save nothing. `name` is the saved connection that is being edited."""
    return asyncio.run(probe(Lineup.of(own_provider(_with_model(_described(actor, typed, name))))))


@needs(Scope.ADMIN)
def try_models_in_use(actor: Actor) -> list[ProbeFinding]:
    return asyncio.run(probe(configured_lineup(actor.workspace.id)))


def _described(actor: Actor, typed: ConnectionForm, name: str = "") -> ModelConnection:
    stored = get_connection(actor, name) if name else ModelConnection(workspace=actor.workspace)
    kind = kind_at(typed.base_url) if typed.kind == "compatible" and typed.base_url else typed.kind
    if not (typed.base_url or PRESETS[kind].url):
        raise InvalidInput.of("baseUrl", _("Give the server's address."))
    connection = ModelConnection(
        pk=stored.pk,
        workspace=actor.workspace,
        name=stored.name,
        kind=kind,
        base_url=typed.base_url,
        api_key=typed.api_key,
        model=typed.model,
        max_concurrency=typed.max_concurrency,
        turn_timeout=typed.turn_timeout,
    )
    if stored.api_key and not (typed.api_key or typed.no_key):
        # Otherwise a key that nobody may read could be sent to any address.
        if own_provider(connection).url != own_provider(stored).url:
            message = _("The address changed, so paste the key again, or say that none is needed.")
            raise InvalidInput.of("apiKey", message)
        connection.api_key = stored.api_key
    if PRESETS[kind].needs_key and not connection.api_key:
        raise InvalidInput.of("apiKey", _("Paste your key for %(provider)s.") % {"provider": PRESETS[kind].label})
    return connection


def _with_model(connection: ModelConnection) -> ModelConnection:
    if not connection.model and connection.kind != "openai":
        raise InvalidInput.of("model", _("Give the name of a model that this server has."))
    return connection


def _free_name(typed: ConnectionForm, lineup: Lineup) -> str:
    taken = {*lineup.providers, SERVER, OFF}
    if not (name := "-".join(typed.name.lower().split())):
        numbered = (f"{typed.kind}-{number}" if number > 1 else typed.kind for number in count(1))
        return next(one for one in numbered if one not in taken)
    if not re.fullmatch(CONNECTION_NAME, name):
        raise InvalidInput.of(
            "name", _("Begin with a letter, and use only letters without accents, digits and hyphens.")
        )
    if name in taken:
        raise InvalidInput.of("name", _("That name is taken. Choose another."))
    return name


def _choice(role: str, provider: Provider | None, model: str) -> str:
    if not (provider and provider.is_configured):
        raise InvalidInput.of(role, _("Choose one of this workspace's connections."))
    if len(model) > 200 or not model.isprintable():
        raise InvalidInput.of(role, _("Give the name of a model that this server has."))
    if role == TRANSCRIPTION and (provider.is_trial or not provider.preset.can_transcribe):
        raise InvalidInput.of(role, _("This connection cannot transcribe. Choose another."))
    if not (model or provider.model_for(role)):
        raise InvalidInput.of(role, _("Give the name of a model that this server has."))
    return f"{provider.name}::{model}"


def _listed(provider: Provider) -> list[str]:
    try:
        return asyncio.run(listed_models(provider))
    except (Failed, ProviderDown) as fault:
        raise InvalidInput.of("model", explain(fault.code)) from None


def _locked_choices(actor: Actor) -> dict[str, str]:
    return dict(Workspace.objects.select_for_update().get(pk=actor.workspace.pk).model_choices)


def _save_choices(actor: Actor, choices: Mapping[str, str]) -> None:
    Workspace.objects.filter(pk=actor.workspace.pk).update(model_choices=choices)
