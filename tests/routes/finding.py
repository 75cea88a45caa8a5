"""Every route of the site, pages and API alike, read from the URL configuration."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote

from django.urls import get_resolver
from pydantic.alias_generators import to_snake

from raiz.urls import API_ROUTES

API = "/v1/raiz"
PARAMETER = re.compile(r"\(\?P<(\w+)>([^)]*)\)|<(?:\w+:)?(\w+)>")


@dataclass(frozen=True)
class Endpoint:
    name: str  # A page's URL name, or an API operation's.
    method: str
    template: str  # /agents/{agent_id}/versions
    choices: dict = field(default_factory=dict)  # The values that the pattern itself lists for a parameter.
    api: object = None

    def __str__(self):
        return f"{self.method} {self.template} ({self.name})"

    @property
    def app(self):
        return re.split("[.:]", self.name)[0]

    @property
    def parameters(self):
        return re.findall(r"\{(\w+)\}", self.template)

    def address(self, values):
        return self.template.format(**{name: quote(str(value), safe="") for name, value in values.items()})


def endpoints():
    """A page does not say which methods it takes, so it is listed with both."""
    return [*map(_of_api, API_ROUTES), *_of_pages(get_resolver().url_patterns)]


def _of_api(route):
    method, address = route.address.split()
    # /eval-runs/{id} names an eval_run_id, and /secrets/{name} a secret_name.
    named = re.sub(r"([\w-]+)s/\{(id|name)\}", lambda m: f"{m[1]}s/{{{m[1].replace('-', '_')}_{m[2]}}}", address)
    return Endpoint(route.name, method, API + re.sub(r"\{\w+\}", lambda m: to_snake(m[0]), named), api=route)


def _of_pages(patterns, prefix="/", namespace=""):
    for entry in patterns:
        pattern = prefix + str(entry.pattern).removeprefix("^").removesuffix("$")
        if pattern == f"{API}/":
            continue
        if hasattr(entry, "url_patterns"):
            yield from _of_pages(
                entry.url_patterns, pattern, namespace + (f"{entry.namespace}:" * bool(entry.namespace))
            )
            continue
        template = PARAMETER.sub(lambda m: f"{{{m[1] or m[3]}}}", pattern)
        choices = {name: listed.split("|") for name, listed, _ in PARAMETER.findall(pattern) if "|" in listed}
        for method in ("GET", "POST"):
            yield Endpoint(namespace + entry.name if entry.name else template, method, template, choices)
