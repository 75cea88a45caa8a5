"""Schemathesis over the OpenAPI document: no 500, and no answer that the document does not describe.

FUZZ_EXAMPLES=300 FUZZ_SEED=7 pytest tests/routes/test_fuzzing.py looks much further.
"""

import os
from collections import Counter

import pytest
import schemathesis
from django.core import signals
from django.core.files import File
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from raiz.common.access import KEY_SCOPES
from raiz.workspaces.operations.credentials import create_key
from tests.routes.calls import calls_to, fields_of, reals_for, with_optional_ids
from tests.routes.finding import endpoints

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))
SEED = int(os.environ.get("FUZZ_SEED", 1))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def schema(world):
    """Served in this thread and on this connection, so that each request can be rolled back."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/v1/openapi.json", get_wsgi_application())
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


class Fuzzer:
    def __init__(self, schema, world, token, endpoint):
        self.operation = schema.find_operation_by_id(f"raiz.{endpoint.name}")
        self.world, self.endpoint, self.headers = world, endpoint, {"Authorization": f"Bearer {token}"}
        self.calls = calls_to(endpoint, world)
        self.statuses = Counter()

    def send(self, case):
        with transaction.atomic():
            response = case.call(headers=self.headers)
            transaction.set_rollback(True)
        self.statuses[response.status_code] += 1
        case.validate_response(response, checks=CHECKS)

    def aimed(self, case, call, keeps):
        """The case, at real things. Of its fields it `keeps` some, and the others are good ones or left out."""
        real = lambda one: one.of(self.world)  # noqa: E731
        names = [parameter.name for parameter in self.operation.path_parameters]
        in_order = sorted(names, key=self.operation.path.index)
        case.path_parameters = dict(zip(in_order, map(real, call.path.values()), strict=True))
        part = "body" if self.endpoint.api.body else "query"
        made_up = getattr(case, part)
        made_up = made_up if isinstance(made_up, dict) else {}
        kept = {name: value for name, value in made_up.items() if name in fields_of(self.endpoint) and keeps(name)}
        for name in kept:
            if reals := reals_for(self.endpoint, name, self.world):
                kept[name] = real(reals[0])
        good = {
            name: value.read() if isinstance(value, File) else value for name, value in call.filled(real)[1].items()
        }
        setattr(case, part, good | kept)
        return case

    def run(self):
        media_type = self.endpoint.api.body and self.endpoint.api.parser.media_type
        for call in self.calls + [one for plain in self.calls for one in with_optional_ids(plain, self.world)]:
            self.send(self.aimed(self.operation.Case(media_type=media_type), call, lambda name: False))
        if not fields_of(self.endpoint):
            return
        cases = st.one_of(self.operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @seed(SEED)
        @settings(
            max_examples=EXAMPLES,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(cases, st.sampled_from(self.calls), st.randoms(use_true_random=True))
        def fuzz(case, call, random):
            share = random.choice([0.2, 0.5, 1, None])
            self.send(self.aimed(case, call, lambda name: random.random() < share) if share else case)

        fuzz()


def test_no_request_gets_a_500_or_an_undocumented_answer(schema, world, admin, subtests):
    _, token = create_key(admin, name="Fuzz", scopes=[scope.value for scope in KEY_SCOPES])
    for endpoint in endpoints():
        if endpoint.api:
            with subtests.test(endpoint=str(endpoint)):
                fuzzer = Fuzzer(schema, world, token, endpoint)
                fuzzer.run()
                if endpoint.name != "imports.create":  # Schemathesis gives a file no extension, so it is refused.
                    assert fuzzer.statuses.keys() - {400, 404}, f"No request to {endpoint} reached a real object."
