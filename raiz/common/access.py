"""Who is acting, and what each operation needs of them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import update_wrapper
from typing import TYPE_CHECKING, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from django.utils.translation import gettext as _

from raiz.common.errors import Forbidden

if TYPE_CHECKING:
    from raiz.workspaces.models import User, Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Scope(StrEnum):
    READ_AGENTS = "raiz:agents:read"
    WRITE_AGENTS = "raiz:agents:write"
    READ_CONVERSATIONS = "raiz:conversations:read"
    WRITE_CONVERSATIONS = "raiz:conversations:write"
    WRITE_SECRETS = "raiz:secrets:write"
    ADMIN = "admin"  # Members, keys, channels and the model connection. No API key has it.


KEY_SCOPES = [scope for scope in Scope if scope is not Scope.ADMIN]


@dataclass(frozen=True)
class Actor:
    workspace: "Workspace"
    scopes: frozenset[str]
    name: str  # How history records them: a member's or a key's name.
    user: "User | None" = None  # The member, or whoever made the key.

    @classmethod
    def system(cls, workspace: "Workspace") -> "Actor":
        """For commands and background work."""
        return cls(workspace, frozenset(Scope), "Raíz")

    def has(self, scope: Scope) -> bool:
        return scope in self.scopes or scope.replace(":read", ":write") in self.scopes

    def require(self, *scopes: Scope) -> None:
        if missing := [scope.value for scope in scopes if not self.has(scope)]:
            message = _("This needs the permission %(scopes)s. Ask an admin for a role or a key that has it.")
            raise Forbidden(message % {"scopes": ", ".join(missing)}, missingScopes=missing)

    @property
    def can_edit(self) -> bool:
        return self.has(Scope.WRITE_AGENTS)

    @property
    def is_admin(self) -> bool:
        return self.has(Scope.ADMIN)


class Operation(Generic[Arguments, Result]):
    """A function that checks its actor's scopes first, whoever calls it."""

    def __init__(self, function: Callable[Concatenate[Actor, Arguments], Result], scopes: tuple[Scope, ...]) -> None:
        update_wrapper(self, function)
        self.function = function
        self.scopes = scopes

    def __call__(self, actor: Actor, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        actor.require(*self.scopes)
        return self.function(actor, *args, **kwargs)


def needs(*scopes: Scope) -> Callable[[Callable[Concatenate[Actor, Arguments], Result]], Operation[Arguments, Result]]:
    return lambda function: Operation(function, scopes)


class Stored(NamedTuple, Generic[Result]):
    """What a create returns when it may find the thing already there."""

    row: Result
    is_new: bool
