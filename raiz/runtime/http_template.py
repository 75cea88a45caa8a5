"""Turns a tool's request template, a model's arguments and the contact into the request to send."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, quote_plus, urlsplit

from yarl import URL

from raiz.common.json import Json, as_text
from raiz.runtime.content import HttpRequest
from raiz.runtime.transcript import Contact

CONTACT_PLACEHOLDERS = {"contact.phone": "phone", "contact.name": "name", "conversation.id": "conversation_id"}
CITED = re.compile(rf"\{{\{{\s*(secret\.\w+|{'|'.join(map(re.escape, CONTACT_PLACEHOLDERS))})\s*\}}\}}")
CITED_OR_ARGUMENT = re.compile(rf"{CITED.pattern}|\{{([\w-]+)\}}")
DOUBLE_BRACES = re.compile(r"\{\{[^{}]*\}\}")
CONTROL = re.compile(r"[\x00-\x1f\x7f]")
HIDDEN = "[secret]"
NO_SEGMENT = ("", ".", "..")  # In an address, these would change which path is called.


@dataclass(frozen=True)
class ToolSecret:
    host: str
    value: str = field(repr=False)


@dataclass(frozen=True)
class Outgoing:
    url: URL = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    body: Json | None


class BadArguments(ValueError):
    """The model can mend this by calling again."""


class Unavailable(LookupError):
    """The request cites something that the server doesn't have. Its text says what, and holds no value."""


def unknown_placeholders(template: object) -> list[str]:
    return [found for text in _texts(template) for found in DOUBLE_BRACES.findall(text) if not CITED.fullmatch(found)]


def cited_secrets(template: HttpRequest) -> list[str]:
    names = (name for text in _texts([template.url, template.headers, template.body]) for name in CITED.findall(text))
    return [name.removeprefix("secret.") for name in dict.fromkeys(names) if name.startswith("secret.")]


def url_arguments(template: HttpRequest) -> list[str]:
    return list(dict.fromkeys(name for _cited, name in CITED_OR_ARGUMENT.findall(template.url) if name))


def fill(template: HttpRequest, arguments: Json, contact: Contact, secrets: Mapping[str, ToolSecret]) -> Outgoing:
    host = urlsplit(template.url).hostname
    unused = dict(arguments)

    def cited(found: re.Match[str]) -> str:
        if attribute := CONTACT_PLACEHOLDERS.get(found[1]):
            # Many contacts show no name. Without the phone, though, a tool might act for anyone.
            if attribute == "phone" and not contact.phone:
                raise Unavailable("this contact's phone is not known")
            return CONTROL.sub(" ", getattr(contact, attribute))
        name = found[1].removeprefix("secret.")
        if name not in secrets or secrets[name].host != host or not secrets[name].value:
            raise Unavailable(f"the secret {name} is not set for this host")
        return secrets[name].value

    def in_url(found: re.Match[str]) -> str:
        if found[1]:
            text = cited(found)
            if text in NO_SEGMENT and "?" not in template.url[: found.start()]:
                raise Unavailable(f"{found[1]} has no value to put in the path")
            return quote(text, safe="")
        unused.pop(found[2], None)
        value = arguments.get(found[2])
        if value is None or value in NO_SEGMENT:
            raise BadArguments(f"The argument {found[2]} needs a value.")
        return quote(as_text(value), safe="")

    # One pass, so that an argument or a name which looks like a placeholder stays text.
    url = URL(CITED_OR_ARGUMENT.sub(in_url, template.url))
    headers = _filled(template.headers, cited)
    if template.has_body:
        return Outgoing(url, headers, unused | _filled(template.body, cited))
    query = [
        (name, as_text(one))
        for name, value in unused.items()
        for one in (value if isinstance(value, list) else [value])
        if one is not None and name not in url.query  # What the team fixed in the URL is not the model's to change.
    ]
    return Outgoing(url.extend_query(query), headers, None)


def without_secrets(text: str, secrets: Mapping[str, ToolSecret]) -> str:
    """For an answer, which may echo its request."""
    for value in sorted((secret.value for secret in secrets.values() if secret.value), key=len, reverse=True):
        escaped = (json.dumps(value, ensure_ascii=False)[1:-1], json.dumps(value)[1:-1])
        for spelling in (value, *escaped, quote(value, safe=""), quote(value), quote_plus(value)):
            text = text.replace(spelling, HIDDEN)
    return text


def _filled(template: Any, cited: Callable[[re.Match[str]], str]) -> Any:
    if isinstance(template, dict):
        return {name: _filled(value, cited) for name, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, cited) for value in template]
    return CITED.sub(cited, template) if isinstance(template, str) else template


def _texts(template: object) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for value in template.values() if isinstance(template, dict) else template:
            yield from _texts(value)
