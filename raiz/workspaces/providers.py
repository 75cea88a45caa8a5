from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from raiz.common.errors import DomainError
from raiz.llm.errors import Failure, Outage
from raiz.llm.lineup import Lineup
from raiz.llm.provider import AGENT, CUSTOMER, JUDGE, PRESETS, TRANSCRIPTION, Provider
from raiz.runtime.content import Content
from raiz.runtime.reply import Flaw
from raiz.trial.models import trial_provider
from raiz.workspaces.models import ModelConnection, Workspace

ADVICE: dict[str, StrOrPromise] = {
    Failure.TIMEOUT: gettext_lazy("The model or a tool took too long to answer."),
    Failure.TOOL_ERROR: gettext_lazy("A tool did not answer, or answered with a server error."),
    Failure.TOOL_LOOP: gettext_lazy("The agent kept calling tools, and never replied."),
    Failure.MODEL_ERROR: gettext_lazy("The model gave no usable answer."),
    Failure.CONTEXT_TOO_LONG: gettext_lazy(
        "The conversation is too long for the model. Use one with a larger context."
    ),
    Failure.JUDGE_ERROR: gettext_lazy("The judge gave no readable answer, so this was not judged."),
    Failure.SIMULATION_BROKEN: gettext_lazy(
        "The simulated customer or its world went astray, so this says nothing about the agent. Run it again, or make "
        "the scenario clearer."
    ),
    Failure.RECORDING_MISSING: gettext_lazy("The verdict needs a tool result that nobody has. Add one to the case."),
    Failure.CHECK_INVALID: gettext_lazy("A check of this case does not fit the agent, so it has no verdict."),
    Failure.INTERRUPTED: gettext_lazy(
        "Raíz stopped during this turn, and did not repeat it, so nothing is done twice."
    ),
    Failure.SOURCE_DELETED: gettext_lazy("The conversation was deleted before it was judged."),
    Failure.INTERNAL: gettext_lazy("Raíz failed unexpectedly. Try again; if it persists, the server's log says where."),
    Failure.ENDPOINT_ERROR: gettext_lazy("The test deployment gave no usable answer."),
    Failure.HISTORY_UNSUPPORTED: gettext_lazy(
        "This agent keeps its own memory, so it cannot be given earlier messages. Rewrite the case as one message or "
        "as a scenario."
    ),
    Outage.ENDPOINT_UNAVAILABLE: gettext_lazy(
        "The test deployment is not answering. Start it, or check its address. In n8n, publish the workflow."
    ),
    Outage.ENDPOINT_UNAUTHORIZED: gettext_lazy("The test deployment refused the request. Check its key and headers."),
    Outage.ENDPOINT_NOT_ALLOWED: gettext_lazy(
        "Raíz may not call the test deployment: its host is private, or a secret is not saved for it. Ask an admin."
    ),
    Outage.OTHER_RELEASE: gettext_lazy(
        "Another release answered than the one being tested. Deploy that one, or correct the release's label."
    ),
    Flaw.EMPTY: gettext_lazy("The agent wrote no reply."),
    Flaw.REFUSAL: gettext_lazy("The model refused to answer."),
    Flaw.CALL_AS_TEXT: gettext_lazy("The model wrote a tool call or result as text. Use a model that can call tools."),
    Flaw.TOO_LONG: gettext_lazy("The model wrote a reply of more than 12,000 characters."),
    Outage.UNAUTHORIZED: gettext_lazy("The model provider refused the key. Correct it in Settings or OPENAI_API_KEY."),
    Outage.NOT_FOUND: gettext_lazy("The provider has no such model. Check the model's name and the server's address."),
    Outage.QUOTA: gettext_lazy("The model provider's quota is used up. Add credit, and try again."),
    Outage.UNAVAILABLE: gettext_lazy("The model provider is not answering. Check its address, or try again later."),
}


class ModelNotConfigured(DomainError):
    code = "MODEL_NOT_CONFIGURED"


def explain(code: str, detail: str = "") -> str:
    """A failure's or an outage's code, in words that say what to do."""
    outage, _colon, what_came = detail.partition(": ")
    if code == Failure.ENDPOINT_ERROR and outage in ADVICE:
        code, detail = outage, what_came
    advice = ADVICE.get(detail) or ADVICE.get(code, code)  # A turn that failed for an outage has that as its detail.
    return f"{advice} ({detail})" if detail and detail not in ADVICE else str(advice)


def lineup_of(workspace_id: str) -> Lineup:
    """Each connection is built whole from one source, so a key goes only to its own address."""
    own = ModelConnection.objects.filter(workspace_id=workspace_id).order_by("pk")
    choices = Workspace.objects.filter(pk=workspace_id).values_list("model_choices", flat=True).first()
    return Lineup.of(*map(own_provider, own), trial_provider() or _server_provider(), choices=choices)


def own_provider(own: ModelConnection) -> Provider:
    preset = PRESETS[own.kind or "compatible"]
    return Provider(
        name=own.name,
        kind=own.kind,
        base_url=own.base_url,
        api_key=own.api_key,
        model=own.model,
        max_concurrency=own.max_concurrency or preset.max_concurrency or settings.RAIZ_MAX_CONCURRENCY,
        turn_timeout=own.turn_timeout or max(preset.turn_timeout or 0, settings.RAIZ_TURN_TIMEOUT),
    )


def _server_provider() -> Provider:
    roles = {
        JUDGE: settings.RAIZ_JUDGE_MODEL,
        CUSTOMER: settings.RAIZ_CUSTOMER_MODEL,
        TRANSCRIPTION: settings.RAIZ_TRANSCRIPTION_MODEL,
    }
    return Provider(
        base_url=settings.OPENAI_BASE_URL,
        api_key=settings.OPENAI_API_KEY,
        model=settings.RAIZ_MODEL,
        defaults=settings.RAIZ_MODEL_ALIASES | roles,
        max_concurrency=settings.RAIZ_MAX_CONCURRENCY,
        turn_timeout=settings.RAIZ_TURN_TIMEOUT,
    )


def agent_role(provider: Lineup, content: Content) -> dict[str, str]:
    """The agent's part of a run's `model_names`. One that runs elsewhere uses none of Raíz's models."""
    return {} if content.endpoint else {AGENT: provider.resolve(content.model)}


def provider_for(workspace_id: str, content: Content) -> Lineup:
    """For the agent's turns alone."""
    return lineup_of(workspace_id) if content.endpoint else configured_lineup(workspace_id)


def configured_lineup(workspace_id: str) -> Lineup:
    provider = lineup_of(workspace_id)
    if not provider.is_configured:
        raise ModelNotConfigured(_("No model is connected. Connect one in Settings, or set OPENAI_API_KEY."))
    return provider
