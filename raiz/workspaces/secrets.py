import re

from django.conf import settings
from django.core.validators import RegexValidator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, NotFound
from raiz.runtime import http_template
from raiz.runtime.deployments import Deployments
from raiz.runtime.integrations import Integrations
from raiz.web.serializers import Input, Name, Text, validated
from raiz.workspaces.models import Secret

NAME = re.compile(r"\w{1,64}", re.ASCII)
HOST = RegexValidator(
    r"\A([A-Za-z0-9_.-]+|[0-9A-Fa-f]*(:[0-9A-Fa-f]*){2,7})\Z",
    gettext_lazy("Give only the host, such as agenda.example.com: no https://, port or path."),
)
ONE_LINE = RegexValidator(r"\A[^\x00-\x1f\x7f]*\Z", gettext_lazy("Write it on one line."))


class SecretInput(Input):
    value = Text(8000, validators=[ONE_LINE])
    host = Name(253, validators=[HOST])


@needs(Scope.WRITE_SECRETS)
def set_secret(actor: Actor, name: str, data: object) -> None:
    """Store a value that tools may send to one host, as `{{secret.NAME}}`. It can never be read back."""
    if not NAME.fullmatch(name):
        raise InvalidInput.of("name", _("Use up to 64 letters, digits and underscores."))
    fields = validated(SecretInput, data)
    actor.workspace.secrets.update_or_create(name=name, defaults=fields | {"host": fields["host"].lower()})


@needs(Scope.WRITE_SECRETS)
def delete_secret(actor: Actor, name: str) -> None:
    if not (NAME.fullmatch(name) and actor.workspace.secrets.filter(name=name).delete()[0]):
        raise NotFound(_("This workspace has no secret with that name."))


@needs(Scope.WRITE_SECRETS)
def list_secrets(actor: Actor) -> list[Secret]:
    return list(actor.workspace.secrets.defer("value").order_by("name"))


def deployments_of(workspace_id: str) -> Deployments:
    guarded = integrations_of(workspace_id, simulating=True)
    return Deployments(guarded.secrets, guarded.allowed_hosts, settings.RAIZ_TURN_TIMEOUT)


def integrations_of(workspace_id: str, *, simulating: bool) -> Integrations:
    stored = Secret.objects.filter(workspace_id=workspace_id)
    secrets = {secret.name: http_template.Secret(secret.host, secret.value) for secret in stored}
    return Integrations(secrets, {host.strip().lower() for host in settings.RAIZ_ALLOWED_TOOL_HOSTS}, simulating)
