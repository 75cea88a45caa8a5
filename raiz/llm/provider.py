import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_ALIASES = {
    "arbolito/agile": "gpt-6-luna",
    "arbolito/balanced": "gpt-6.1-terra",
    "arbolito/advanced": "gpt-6.2-sol",
    "arbolito/top": "gpt-6.3-astra",
}


@dataclass(frozen=True)
class Provider:
    """Where models are called, and which model each name means."""

    base_url: str = ""
    api_key: str = field(default="", repr=False)
    model: str = ""  # Stands for every alias, the judge and the customer, unless the next three say otherwise.
    aliases: Mapping[str, str] = field(default_factory=dict)
    judge_model: str = ""
    customer_model: str = ""
    transcription_model: str = ""
    max_concurrency: int = 32
    turn_timeout: float = 40
    is_trial: bool = False  # The small model that `start` serves, whose verdicts carry a caution.

    @property
    def is_configured(self) -> bool:
        return bool(self.api_key or self.base_url)

    @property
    def url(self) -> str:
        return self.base_url or OPENAI_URL

    @property
    def account(self) -> str:
        """The same for all who share a rate limit, and safe to store."""
        return hashlib.sha256(f"{self.url} {self.api_key}".encode()).hexdigest()[:16]

    @property
    def is_openai(self) -> bool:
        return f".{urlsplit(self.url).hostname}".endswith(".api.openai.com")

    def resolve(self, name: str) -> str:
        if name not in DEFAULT_ALIASES:
            return name
        return self.aliases.get(name) or self.model or DEFAULT_ALIASES[name]

    @property
    def judge(self) -> str:
        return self.resolve(self.judge_model or self.model or "arbolito/advanced")

    @property
    def customer(self) -> str:
        return self.resolve(self.customer_model or self.model or "arbolito/agile")

    @property
    def transcriber(self) -> str:
        """Empty when voice notes cannot be transcribed."""
        return self.transcription_model or ("gpt-transcribe" if self.is_openai and self.api_key else "")
