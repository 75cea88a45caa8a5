"""Every route is tried with real ids: with no sign-in, as a viewer, and from another workspace."""

from functools import partial

from tests.routes.calls import Unknown, calls_to, with_optional_ids
from tests.routes.conftest import WORD
from tests.routes.finding import endpoints
from tests.routes.visitor import Visitor
from tests.routes.world import build_world

# Open to anybody, or guarded by a token of their own. They must still show and change nothing of a workspace.
PUBLIC = {
    *("/healthz", "/mcp", "/v1/", "openapi", "api-docs", "agent-schema", "tests-schema"),
    *("accounts:sign_in", "accounts:sign_out", "accounts:language"),
    *("accounts:setup", "accounts:join", "accounts:reset", "whatsapp:webhook"),
}
# A viewer may change these, which are theirs alone.
PERSONAL = {"settings:profile", "settings:password", "accounts:read_notifications", "agents:sync"}
MAKES_BY_NAME = {"secrets.set"}  # Another workspace gets one of its own.
MOST_CALLS = 2  # That reach one endpoint.


class Survey:
    """Each method yields what is wrong."""

    def __init__(self, world, other_world, admin, viewer, outsider):
        self.world, self.other_world = world, other_world
        self.admin, self.viewer, self.outsider, self.stranger = map(Visitor, (admin, viewer, outsider, None))
        self.private = {WORD, *(value for name in world if name.endswith("_id") for value in world[name])}
        self.tried = 0

    def ours(self, real):
        return real.of(self.world)

    def check(self, endpoint):
        calls = calls_to(endpoint, self.world)
        if endpoint.name in PUBLIC:
            yield from self.harmless("a stranger", calls[0], self.stranger(calls[0], self.ours), self.ours)
            return
        answers = list(self.as_admin(calls))
        if endpoint.api and not any(answer.is_reached for _, answer in answers):  # It may need an optional id.
            answers += self.as_admin(one for call in calls for one in with_optional_ids(call, self.world))
        yield from (f"the admin gets {answer.status}" for _, answer in answers if answer.status >= 500)
        reached = sorted((pair for pair in answers if pair[1].is_reached), key=lambda pair: not pair[1].written)
        if not reached:
            if (status := answers[0][1].status) != 405:
                yield f"the admin gets {status}: add what it needs to tests/routes/world.py or calls.py"
            return
        for call, answer in reached:
            self.tried += 1
            yield from self.as_viewer(call, answer)
            yield from self.as_outsider(call, call.reals, must_miss=call.reals and endpoint.name not in MAKES_BY_NAME)
        call, answer = reached[0]
        yield from self.as_stranger(call)
        for real in call.reals if len(call.reals) > 1 else []:
            yield from self.as_outsider(call, [real])
        for fuller in with_optional_ids(call, self.world, answer.asked_for):
            yield from self.as_outsider(fuller, fuller.reals[-1:])
        if call.reals and (status := self.admin(call, lambda real: "\0ñ'%").status) not in (400, 404):
            yield f"a malformed id gets {status}"

    def as_admin(self, calls):
        """Shows that the ids are real, and what the request does when it is allowed."""
        reached = 0
        for call in calls:
            yield call, (answer := self.admin(call, self.ours))
            reached += answer.is_reached
            if reached == MOST_CALLS or answer.status == 405:
                return

    def as_stranger(self, call):
        answer = self.stranger(call, self.ours)
        if answer.status != 401 and not (answer.status == 302 and "'Location': '/sign-in" in answer.text):
            yield f"a stranger gets {answer.status}: use @page, or add it to PUBLIC"
        yield from self.harmless("a stranger", call, answer, self.ours)

    def as_viewer(self, call, admins):
        answer, endpoint = self.viewer(call, self.ours), call.endpoint
        if answer.status >= 500:
            yield f"a viewer gets {answer.status}"
        if endpoint.name in PERSONAL:
            return
        if answer.written:
            yield f"a viewer writes to {answer.written}"
        is_a_change = admins.written or (endpoint.method != "GET" and (admins.tried_a_form or admins.status == 409))
        is_a_question = endpoint.name.endswith("estimate") and not admins.written  # Though it is sent as a POST.
        if is_a_change and not is_a_question and answer.status != 403:
            yield f"a viewer gets {answer.status}, not 403. If the form was refused first, add a good one to FORMS"
        if "/join/" in answer.text or "/reset/" in answer.text:
            yield "a viewer sees a link that signs somebody in"

    def as_outsider(self, call, foreign, must_miss=False):
        """With our ids for the `foreign` ones, and their own for the rest. Ours must pass for ids that do not exist."""

        def choose(real, change=str):
            if real not in foreign:
                return real.of(self.other_world)
            return real.of({real.name: [change(value) for value in self.world[real.name]]})

        answer = self.outsider(call, choose)
        if not foreign:
            yield from self.keeps_secrets("another workspace", call, answer, choose)
            return
        who = f"another workspace, with our {' and '.join(real.name for real in foreign)},"
        made_up = partial(choose, change=lambda value: value[:4] + value[:3:-1])
        unknown = answer if answer.status == 404 and not answer.written else self.outsider(call, made_up)
        if (answer.status, answer.written) != (unknown.status, unknown.written) or answer.status >= 500:
            yield f"{who} gets {answer.status} and writes {answer.written}; with unknown ids, {unknown.status}"
        if must_miss and answer.status != 404:
            yield f"{who} gets {answer.status}, not 404. If the form was refused first, add a good one to FORMS"
        yield from self.keeps_secrets(who, call, answer, choose)

    def harmless(self, who, call, answer, choose):
        if answer.written or answer.status == 500:
            yield f"{who} gets {answer.status} and writes to {answer.written}"
        yield from self.keeps_secrets(who, call, answer, choose)

    def keeps_secrets(self, who, call, answer, choose):
        sent = str(call.filled(choose))
        if leaked := [value for value in self.private if value in answer.text and value not in sent]:
            yield f"{who} sees {leaked}"


def test_every_route_keeps_out_strangers_viewers_and_other_workspaces(world, admin, viewer, outsider, model, work):
    survey = Survey(world, build_world(outsider, model, work, "topacio"), admin, viewer, outsider)
    problems = []
    for endpoint in endpoints():
        try:
            problems += [f"{endpoint}: {problem}." for problem in survey.check(endpoint)]
        except Unknown as missing:
            problems.append(str(missing))
    assert not problems, "\n".join(dict.fromkeys(problems))
    assert survey.tried > len(endpoints()) / 2
