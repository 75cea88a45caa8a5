"""Turns a tool's request template and a model's arguments into the request to send."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from yarl import URL

from raiz.common.json import Json, as_text
from raiz.runtime.content import HttpRequest

SECRET = re.compile(r"\{\{\s*secret\.(\w+)\s*\}\}")
PLACEHOLDER = re.compile(rf"{SECRET.pattern}|\{{([\w-]+)\}}")


@dataclass(frozen=True)
class Secret:
    host: str
    value: str = field(repr=False)


@dataclass(frozen=True)
class Outgoing:
    url: URL = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    body: Json | None


class BadArguments(ValueError):
    """The model can mend this by calling again."""


class SecretUnavailable(LookupError):
    pass


def fill(template: HttpRequest, arguments: Json, secrets: Mapping[str, Secret]) -> Outgoing:
    host = urlsplit(template.url).hostname
    unused = dict(arguments)

    def secret(name: str) -> str:
        if name not in secrets or secrets[name].host != host or not secrets[name].value:
            raise SecretUnavailable(name)
        return secrets[name].value

    def placeholder(found: re.Match[str]) -> str:
        if found[1]:
            return quote(secret(found[1]), safe="")
        unused.pop(found[2], None)
        value = arguments.get(found[2])
        if value is None or value in ("", ".", ".."):  # These would change which path is called.
            raise BadArguments(f"The argument {found[2]} needs a value.")
        return quote(as_text(value), safe="")

    # One pass, so that an argument which looks like a placeholder stays text.
    url = URL(PLACEHOLDER.sub(placeholder, template.url))
    headers = {name: SECRET.sub(lambda found: secret(found[1]), text) for name, text in template.headers.items()}
    if template.method not in ("GET", "DELETE"):
        return Outgoing(url, headers, unused)
    query = [
        (name, as_text(one))
        for name, value in unused.items()
        for one in (value if isinstance(value, list) else [value])
        if one is not None and name not in url.query  # What the team fixed in the URL is not the model's to change.
    ]
    return Outgoing(url.extend_query(query), headers, None)
