"""Requests that name real things. What a new route needs beyond its ids goes in the tables here."""

from dataclasses import dataclass, replace
from itertools import product

from pydantic.alias_generators import to_snake

from tests.routes.finding import Endpoint
from tests.routes.world import chat_file

# Parameters and fields that take the values of another name in the world. APP.NAME holds for one app's routes.
SAME_AS = {
    "eval_case_id": "case_id",
    "feedback_case_id": "case_id",
    "case_ids": "case_id",
    "reply_message_id": "message_id",
    "agent_version_id": "version_id",
    "version": "version_id",
    "from": "evaluation_id",
    "chat": "chat_id",
    "edit": "edit_id",
    "like": "run_id",
    "model_comparisons.run_id": "model_comparison_id",
    "settings.name": "secret_name",
    "whatsapp.conversation_id": "whatsapp_conversation_id",
    "whatsapp.message_id": "whatsapp_message_id",
}
# Parameters that name nothing of a workspace.
PLAIN = {"position": [0], "field": ["instructions"], "name": ["evalGate"], "token": ["spent"]}
# These look like ids, but come from elsewhere.
NOT_OURS = {"external_id", "node_id", "end_node_id", "phone_number_id", "business_account_id"}

# A good value for each field that the API requires.
FIELDS = {
    "agrees": True,
    "confirmCost": True,
    "count": 1,
    "emergencyNumber": "123",
    "every": "day",
    "expectation": "Ofrecer otra sede.",
    "feedbackKind": "incorrect",
    "file": chat_file,
    "host": "agenda.example",
    "instructions": "Agendas citas.",
    "models": [{"model": "agent"}, {"model": "small"}],
    "name": "Otro nombre",
    "origin": "live",
    "place": "node:saludo",
    "role": "contact",
    "text": "Hola",
    "value": "secreto",
}
# What a page's form needs before it gets as far as its operation.
FORMS = {
    "agents:autosave": {"data": '{"tab": "t", "stamp": "", "number": 1, "fields": {}}'},
    "agents:sync": {"data": '{"tab": "t", "stamp": ""}'},
    "agents:compare": {"mine": "{}"},
    "cases:change_many": {"status": "dismissed"},
    "cases:safety_pack": {"emergencyNumber": "123"},
    "judge_checks:opine": {"agrees": "true"},
    "monitors:pause": {"paused": "true"},
    "whatsapp:answer": {"text": "Hola"},
}

FORM_IDS = {"cases:change_many": ["caseIds"]}


class Unknown(AssertionError):
    pass


@dataclass(frozen=True)
class Real:
    """One value of a world. Every world has the same shape, so this can be looked up in any."""

    name: str
    place: int
    is_list: bool = False

    def of(self, world):
        value = world[self.name][self.place]
        return [value] if self.is_list else value


@dataclass(frozen=True)
class Call:
    endpoint: Endpoint
    path: dict
    data: dict  # The query of a GET, or else the body.

    @property
    def reals(self):
        return [value for value in (self.path | self.data).values() if isinstance(value, Real)]

    def plus(self, data):
        return replace(self, data=self.data | data)

    def filled(self, choose):
        """The address and the data, with `choose(real)` in place of each `Real`."""

        def fill(values):
            chosen = {name: choose(value) if isinstance(value, Real) else value for name, value in values.items()}
            return {name: value() if callable(value) else value for name, value in chosen.items()}

        return self.endpoint.address(fill(self.path)), fill(self.data)

    def send(self, client, choose, **options):
        (address, data), route = self.filled(choose), self.endpoint.api
        if self.endpoint.method != "GET" and route and route.parser.media_type == "application/json":
            options["content_type"] = "application/json"
        return getattr(client, self.endpoint.method.lower())(address, data, **options)


def calls_to(endpoint, world):
    """One for each way of filling in what the route requires. Some pair things that do not belong together."""
    path = {name: _path_values(endpoint, name, world) for name in endpoint.parameters}
    if endpoint.api:
        required = [name for name, field in fields_of(endpoint).items() if field.required]
        data = {name: reals_for(endpoint, name, world) or [_good_value(endpoint, name)] for name in required}
    else:
        form = FORMS.get(endpoint.name, {}) if endpoint.method == "POST" else {}
        data = {name: [value] for name, value in form.items()}
        data |= {name: reals_for(endpoint, name, world) for name in FORM_IDS.get(endpoint.name, ()) if form}
    return [Call(endpoint, one, other) for one in _combinations(path) for other in _combinations(data)]


def with_optional_ids(call, world, also=()):
    """The call with one more id, for each that it can take."""
    for name in sorted({*fields_of(call.endpoint), *also} - call.data.keys()):
        yield from (call.plus({name: real}) for real in reals_for(call.endpoint, name, world))


def fields_of(endpoint):
    shape = endpoint.api and (endpoint.api.body or endpoint.api.query)
    return shape().fields if shape else {}


def reals_for(endpoint, name, world):
    """What a parameter or a field can name, if it names anything."""
    name = to_snake(name)
    known = SAME_AS.get(f"{endpoint.app}.{name}") or SAME_AS.get(name, name)
    if known not in world and name.endswith(("_id", "_ids")) and name not in NOT_OURS:
        raise Unknown(f"{endpoint}: add {name!r} to tests/routes/world.py, or to SAME_AS in tests/routes/calls.py.")
    return [Real(known, place, name.endswith("_ids")) for place in range(len(world.get(known, [])))]


def _path_values(endpoint, name, world):
    if values := endpoint.choices.get(name) or reals_for(endpoint, name, world) or PLAIN.get(name):
        return values
    raise Unknown(f"{endpoint}: add {name!r} to tests/routes/world.py, or to PLAIN in tests/routes/calls.py.")


def _good_value(endpoint, name):
    for key in (f"{endpoint.app}.{name}", name):
        if key in FIELDS:
            return FIELDS[key]
    raise Unknown(f"{endpoint}: add a good {name!r} to FIELDS in tests/routes/calls.py.")


def _combinations(options):
    return [dict(zip(options, values, strict=True)) for values in product(*options.values())]
