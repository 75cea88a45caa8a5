"""Which model, on which connection, plays each role."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from raiz.llm.errors import Outage, ProviderDown
from raiz.llm.provider import AGENT, CUSTOMER, DEFAULT_ALIASES, JUDGE, OFF, SERVER, TRANSCRIPTION, Provider

ROLES = [AGENT, JUDGE, CUSTOMER, TRANSCRIPTION, *DEFAULT_ALIASES]
CONNECTION_NAME = "[a-z][a-z0-9-]{0,39}"
QUALIFIED = re.compile(rf"({CONNECTION_NAME})::(.*)", re.DOTALL)  # Models' own names hold "/", ":" and "@".
DEFAULT = "default"  # The connection that a workspace saved when it could have only one.


def split(name: str) -> tuple[str, str]:
    """A name's connection, which is empty if it gives none, and its model."""
    match = QUALIFIED.fullmatch(name)
    return (match[1], match[2]) if match else ("", name)


@dataclass(frozen=True)
class Lineup:
    """A resolved name is `connection::model`, and is what calls, prices and runs go by.

    The connection is left out for DEFAULT or, where there is none, for the server's. Those names stay as they were
    when a workspace had one connection, in stored runs and in the API.
    """

    providers: Mapping[str, Provider]  # The server's is among them, configured or not.
    choices: Mapping[str, str] = field(default_factory=dict)  # By role or alias. `connection::` takes its usual model.

    @classmethod
    def of(cls, *providers: Provider, choices: Mapping[str, str] | None = None) -> "Lineup":
        """The first provider plays the agent, unless another was chosen."""
        named = {provider.name: provider for provider in providers}
        return cls(named | {SERVER: named.get(SERVER, Provider())}, choices or {})

    def model_for(self, role: str) -> str:
        """A role or an alias that nobody chose follows the agent's choice."""
        choice = self.choices.get(role, "")
        if choice == OFF:
            return ""
        connection, model = split(choice)
        if not choice and role != TRANSCRIPTION:
            model = split(self.choices.get(AGENT, ""))[1]
        provider = self.providers.get(connection, self.main)
        return self._name(provider.name, provider.resolve(model) or provider.model_for(role))

    def resolve(self, name: str) -> str:
        """What a content's model means today. A bare name goes to the agent's connection."""
        if name in DEFAULT_ALIASES:
            return self.model_for(name)
        connection, model = split(name)
        provider = self.providers.get(connection or self.main.name)
        return self._name(provider.name, provider.resolve(model) or provider.model_for(AGENT)) if provider else name

    def locate(self, resolved: str) -> tuple[Provider, str]:
        """The connection to call, and the model's name there. Another connection never stands in for a missing one."""
        connection, model = split(resolved)
        provider = self.providers.get(connection or self._unnamed)
        if not (provider and provider.is_configured):
            raise ProviderDown(Outage.NOT_FOUND if connection else Outage.UNAUTHORIZED, resolved)
        return provider, model

    def provider_for(self, resolved: str) -> Provider:
        """As `locate`, for what is only shown or counted. A missing connection reads as one with no settings."""
        return self.providers.get(split(resolved)[0] or self._unnamed) or Provider(kind="compatible")

    def origins(self, models: Mapping[str, str]) -> dict[str, str]:
        """Where each role's resolved name is served. A run keeps this beside the names."""
        return {role: self.provider_for(name).origin for role, name in models.items()}

    def uses_trial(self, names: Iterable[str]) -> bool:
        return any(self.provider_for(name).is_trial for name in names)

    @property
    def main(self) -> Provider:
        """The agent's connection."""
        return self.providers.get(split(self.choices.get(AGENT, ""))[0]) or next(iter(self.providers.values()))

    @property
    def judge(self) -> str:
        return self.model_for(JUDGE)

    @property
    def customer(self) -> str:
        return self.model_for(CUSTOMER)

    @property
    def transcriber(self) -> str:
        """Empty when voice notes cannot be transcribed."""
        return self.model_for(TRANSCRIPTION)

    @property
    def is_configured(self) -> bool:
        return self.main.is_configured

    @property
    def is_trial(self) -> bool:
        return self.uses_trial([self.model_for(AGENT), self.judge])

    @property
    def account(self) -> str:
        """Under which faults are counted, and runs give way to a waiting reply."""
        return self.main.account

    @property
    def max_concurrency(self) -> int:
        """Most calls in flight for one run. Each connection also keeps to its own limit."""
        return max(provider.max_concurrency for provider in self._in_use())

    @property
    def turn_timeout(self) -> float:
        """The longest that a turn may take, on whichever connection."""
        return max(one.turn_timeout for one in self.providers.values() if one.name != SERVER or one in self._in_use())

    def _in_use(self) -> list[Provider]:
        return [self.main, *(self.provider_for(self.model_for(role)) for role in self.choices if role != TRANSCRIPTION)]

    @property
    def _unnamed(self) -> str:
        return DEFAULT if DEFAULT in self.providers else SERVER

    def _name(self, connection: str, model: str) -> str:
        return model if connection == self._unnamed or not model else f"{connection}::{model}"
