"""Where models are called: one named connection, and the providers that Raíz knows by name."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

Api = Literal["responses", "chat", "anthropic", "gemini"]

AGENT, JUDGE, CUSTOMER, TRANSCRIPTION = "agent", "judge", "customer", "transcription"
SERVER = "server"  # The name of the connection that the server's variables, or its trial model, make.
DEFAULT_ALIASES = {
    "arbolito/agile": "gpt-6-luna",
    "arbolito/balanced": "gpt-6.1-terra",
    "arbolito/advanced": "gpt-6.2-sol",
    "arbolito/top": "gpt-6.3-astra",
}
OFF = "off"  # In place of a model for transcription.
DEFAULT_TRANSCRIBER = "gpt-transcribe"


@dataclass(frozen=True)
class Preset:
    label: str
    api: Api
    url: str = ""  # Empty when each team has its own.
    needs_key: bool = True
    max_concurrency: int | None = None
    turn_timeout: float | None = None

    @property
    def can_transcribe(self) -> bool:
        return self.api in ("responses", "chat")


PRESETS = {
    "openai": Preset("OpenAI", "responses", "https://api.openai.com/v1"),
    "azure": Preset("Azure OpenAI", "responses"),
    "anthropic": Preset("Anthropic", "anthropic", "https://api.anthropic.com"),
    "gemini": Preset("Gemini", "gemini", "https://generativelanguage.googleapis.com"),
    "openrouter": Preset("OpenRouter", "chat", "https://openrouter.ai/api/v1"),
    "groq": Preset("Groq", "chat", "https://api.groq.com/openai/v1"),
    "mistral": Preset("Mistral", "chat", "https://api.mistral.ai/v1"),
    "deepseek": Preset("DeepSeek", "chat", "https://api.deepseek.com"),
    "ollama": Preset("Ollama", "chat", "http://localhost:11434/v1", False, max_concurrency=2, turn_timeout=120),
    "compatible": Preset("", "chat", needs_key=False),
}
KIND_OF_DOMAIN = {
    "api.openai.com": "openai",
    "openai.azure.com": "azure",
    "cognitiveservices.azure.com": "azure",
    "api.deepseek.com": "deepseek",
    "api.mistral.ai": "mistral",
}
OLLAMA_PORT = ":11434"


def kind_at(url: str) -> str:
    """For an address that came with no kind, as OPENAI_BASE_URL does: it speaks one of OpenAI's two APIs."""
    address = urlsplit(url or PRESETS["openai"].url)
    known = (kind for domain, kind in KIND_OF_DOMAIN.items() if f".{address.hostname}".endswith(f".{domain}"))
    return next(known, "ollama" if address.netloc.endswith(OLLAMA_PORT) else "compatible")


@dataclass(frozen=True)
class Provider:
    """One connection, with the models that it gives a role when none was chosen."""

    name: str = SERVER
    kind: str = ""  # A key of PRESETS. Left empty, the address tells.
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    model: str = ""  # Stands for every alias, the judge and the customer, unless `defaults` says otherwise.
    defaults: Mapping[str, str] = field(default_factory=dict)  # By role or alias.
    max_concurrency: int = 32
    turn_timeout: float = 40
    max_reply_tokens: int | None = None
    is_trial: bool = False  # The small model that `start` serves, whose verdicts carry a caution.

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", self.kind or kind_at(self.base_url))

    @property
    def preset(self) -> Preset:
        return PRESETS[self.kind]

    @property
    def is_configured(self) -> bool:
        return bool(self.api_key or self.base_url or self.kind == "ollama")

    @property
    def url(self) -> str:
        url = (self.base_url or self.preset.url).rstrip("/")
        if self.kind == "azure":  # Its portal shows several addresses for one resource.
            parts = urlsplit(url)
            return f"{parts.scheme}://{parts.netloc}{parts.path.partition('/openai')[0]}/openai/v1"
        return url if self.preset.can_transcribe else url.removesuffix("/v1").removesuffix("/v1beta")

    @property
    def account(self) -> str:
        """The same for all who share a rate limit, and safe to store."""
        return _digest(f"{self.url} {self.api_key}")

    @property
    def origin(self) -> str:
        """Changes when a model's name may have come to mean another model. A new key does not change it."""
        return "trial" if self.is_trial else _digest(self.url)

    def model_for(self, role: str) -> str:
        """`role` may be an alias. Empty when the role is transcription, and this connection has no model for it."""
        model = self.defaults.get(role, "")
        if role == TRANSCRIPTION:
            usual = DEFAULT_TRANSCRIBER if self.kind == "openai" and self.api_key else ""
            return "" if model.lower() == OFF else model or usual
        if role in DEFAULT_ALIASES:
            return model or self.model or DEFAULT_ALIASES[role]
        if role == AGENT:
            return self.model_for("arbolito/balanced")
        return self.resolve(model or self.model or ("arbolito/advanced" if role == JUDGE else "arbolito/agile"))

    def resolve(self, name: str) -> str:
        return self.model_for(name) if name in DEFAULT_ALIASES else name


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
