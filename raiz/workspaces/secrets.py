from django.conf import settings

from raiz.runtime import http_template
from raiz.runtime.deployments import Deployments
from raiz.runtime.integrations import Integrations
from raiz.workspaces.models import Secret


def deployments_of(workspace_id: str) -> Deployments:
    guarded = integrations_of(workspace_id, simulating=True)
    return Deployments(guarded.secrets, guarded.allowed_hosts, settings.RAIZ_TURN_TIMEOUT)


def integrations_of(workspace_id: str, *, simulating: bool) -> Integrations:
    stored = Secret.objects.filter(workspace_id=workspace_id)
    secrets = {secret.name: http_template.ToolSecret(secret.host, secret.value) for secret in stored}
    return Integrations(secrets, {host.strip().lower() for host in settings.RAIZ_ALLOWED_TOOL_HOSTS}, simulating)
