"""A workspace's own model provider, as an admin sets and tests it."""

import asyncio
from urllib.parse import urlsplit

from django.core.validators import RegexValidator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.llm.probe import Finding, probe
from raiz.web.serializers import Input, Name, validated
from raiz.workspaces.models import ModelConnection
from raiz.workspaces.providers import configured_provider, own_provider

# A bare name is a host too, such as a container's.
ADDRESS = RegexValidator(
    r"\Ahttps?://([a-zA-Z0-9_-]{1,63}(\.[a-zA-Z0-9_-]{1,63})*|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w.~%/-]*)?\Z",
    gettext_lazy("Give an address such as http://localhost:11434/v1, with no password or query in it."),
)
KEY = RegexValidator(r"\A[!-~]+\Z", gettext_lazy("Paste the key alone, with no spaces or accents."))


class ConnectionInput(Input):
    base_url = Name(500, allow_blank=True, default="", validators=[ADDRESS])
    api_key = Name(2000, allow_blank=True, default="", validators=[KEY])
    no_key = serializers.BooleanField(default=False)
    model = Name(allow_blank=True, default="")
    judge_model = Name(allow_blank=True, default="")
    customer_model = Name(allow_blank=True, default="")
    max_concurrency = serializers.IntegerField(min_value=1, max_value=256, default=None)
    turn_timeout = serializers.IntegerField(min_value=5, max_value=600, default=None)

    def validate_baseUrl(self, address: str) -> str:
        try:
            urlsplit(address).port  # noqa: B018
        except ValueError:
            raise serializers.ValidationError(ADDRESS.message) from None
        return address.rstrip("/").removesuffix("/chat/completions")


@needs(Scope.ADMIN)
def get_connection(actor: Actor) -> ModelConnection | None:
    return ModelConnection.objects.filter(workspace=actor.workspace).first()


@needs(Scope.ADMIN)
def save_connection(actor: Actor, data: object) -> None:
    _edited(actor, data).save()


@needs(Scope.ADMIN)
def remove_connection(actor: Actor) -> None:
    ModelConnection.objects.filter(workspace=actor.workspace).delete()


@needs(Scope.ADMIN)
def try_connection(actor: Actor, data: object) -> list[Finding]:
    """Call the model as `data` describes it, and save nothing."""
    return asyncio.run(probe(own_provider(_edited(actor, data))))


@needs(Scope.ADMIN)
def try_provider_in_use(actor: Actor) -> list[Finding]:
    return asyncio.run(probe(configured_provider(actor.workspace.id)))


def _edited(actor: Actor, data: object) -> ModelConnection:
    fields = validated(ConnectionInput, data)
    stored = get_connection(actor) or ModelConnection(workspace=actor.workspace)
    if not fields.pop("no_key") and not fields["api_key"] and stored.api_key:
        # Otherwise a key that nobody may read could be sent to any address.
        if fields["base_url"] != stored.base_url:
            raise InvalidInput.of(
                "apiKey", _("The address changed, so paste the key again, or say that none is needed.")
            )
        fields["api_key"] = stored.api_key
    connection = ModelConnection(pk=stored.pk, workspace=actor.workspace, **fields)
    if own_provider(connection).is_openai:
        if not connection.api_key:
            raise InvalidInput.of("apiKey", _("Paste your OpenAI key."))
    elif not connection.model:
        raise InvalidInput.of("model", _("Give the name of a model that this server has."))
    return connection
