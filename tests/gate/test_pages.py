import re

import pytest
from django.urls import reverse

from evals.gate.models import Proof
from raiz.agents.models import Agent, AgentVersion
from tests.edge import call
from tests.factories import make_case, make_conversation
from tests.gate.conftest import CHANGE


@pytest.fixture
def client(client, editor):
    editor.user.language = "en"
    editor.user.save()
    client.force_login(editor.user)
    return client


@pytest.fixture
def dialog(editor, agent):
    call("drafts.update", editor, agent.id, **CHANGE)
    return reverse("publishing:dialog", args=[agent.id])


def text_of(html):
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())


def main_button(response):
    (label,) = re.findall(r'class="button button-primary[^>]*>(.*?)</(?:a|button)>', response.text, re.DOTALL)
    return text_of(label)


def live(agent):
    return Agent.objects.get(pk=agent.id).live


def versions_page(client, agent):
    return text_of(client.get(reverse("agents:versions", args=[agent.id]), {"version": live(agent).id}).text)


def test_an_agent_made_in_the_browser_has_the_gate_on(client):
    client.post(reverse("accounts:new_agent"), {"name": "Citas", "instructions": "Agendas citas."})
    assert Agent.objects.get().settings == {"evalGate": True, "evalGateStrict": True}


def test_the_main_button_never_retries_a_failure_for_one_lucky_pass(client, dialog, case, other, replay):
    assert main_button(client.get(dialog)) == "Replay 2 cases"
    replay(other)
    assert main_button(client.get(dialog)) == "Replay the missing case"
    failed = replay(case, failures=1)
    shown = client.get(dialog)
    assert main_button(shown) == "Improve the agent" and "See what to mend" in shown.text
    assert f"{failed.id}#{failed.results.get().id}" in shown.text and "Repeat the case 4 times" in shown.text
    replay(case)
    assert main_button(client.get(dialog)) == "Repeat the case 3 times"
    replay(case, repeats=3)
    assert main_button(client.get(dialog)) == "Publish"


def test_no_repeat_is_offered_for_failures_that_one_run_cannot_outweigh(client, dialog, case, replay):
    replay(failures=2, repeats=2)
    assert "gate-action" not in client.get(dialog).text


def test_with_no_kept_case_it_publishes_in_one_step_and_says_why(client, dialog, agent):
    assert main_button(client.get(dialog)) == "Publish untested"
    client.post(dialog, {"how": "without_cases"})
    assert (live(agent).override_reason, live(agent).is_tested) == ("There was no kept case to test it on.", False)


def test_that_step_is_gone_once_a_case_is_kept(client, dialog, agent, case):
    assert "in the meantime" in client.post(dialog, {"how": "without_cases"}).text
    assert live(agent).number == 1


def test_it_names_feedback_that_was_not_kept(client, dialog, editor, agent):
    make_case(editor, make_conversation(editor, agent))
    assert "1 case with feedback has not been kept yet" in client.get(dialog).text


def test_it_names_a_failure_that_was_reworded_away(client, dialog, editor, case, replay):
    replay(failures=1)
    call("evalCases.update", editor, case.id, expectation="Lo que sea.")
    replay()
    assert "was then reworded" in client.get(dialog).text


def test_an_override_needs_a_reason_and_shows_on_its_version_and_under_the_bell(client, admin, dialog, agent, case):
    client.post(dialog, {"how": "override", "overrideReason": ""})
    assert live(agent).number == 1
    client.post(dialog, {"how": "override", "overrideReason": "La sede Norte cerró hoy."})
    shown = versions_page(client, agent)
    assert "La sede Norte cerró hoy." in shown and "0 of 1 kept case" in shown and "Tested" not in shown
    client.force_login(admin.user)
    assert live(agent).id in client.post(reverse("accounts:read_notifications")).text


def test_a_proof_shows_every_case_as_it_stood_and_who_judged(client, agent, editor, case, other, replay, publish):
    replay(case, failures=1, repeats=5)
    publish(replay(other))
    replay(failures=2)
    call("conversations.delete", editor, other.conversation_id)
    shown = versions_page(client, agent)
    parts = ["Tested", "2 of 2 kept cases", "Passed 4 of 5 attempts", "Deleted case", "judged by judge"]
    assert [part for part in parts if part not in shown] == [] and "trial model" not in shown
    Proof.objects.update(trial_model=True)
    assert "trial model" in versions_page(client, agent)


def test_a_version_from_before_proofs_is_not_called_tested(client, agent, case, replay, publish):
    publish(replay())
    Proof.objects.all().delete()
    AgentVersion.objects.update(unpassed_case_ids=None)
    shown = versions_page(client, agent)
    assert "Cites a run" in shown and "Tested" not in shown


def test_a_run_that_passed_says_when_its_content_still_stands_as_failed(client, dialog, case, replay):
    replay(failures=1)
    assert "1 stands as failed" in client.get(reverse("replays:results", args=[replay().id])).text


def test_a_changed_model_is_announced_and_its_replay_tests_the_live_agent(
    client, editor, agent, case, replay, publish, settings, work
):
    publish(replay())
    call("drafts.update", editor, agent.id, instructions="Un borrador.")
    pages = ["/", reverse("agents:versions", args=[agent.id])]
    offer = reverse("publishing:live", args=[agent.id])
    settings.RAIZ_MODEL_ALIASES = {"arbolito/balanced": "another"}
    assert all(offer in client.get(page).text for page in pages)
    assert main_button(client.get(offer)) == "Replay 1 case"
    client.post(reverse("publishing:replay", args=[agent.id]), {"isLive": "true", "cases": "untested"})
    work()
    assert not any(offer in client.get(page).text for page in pages)


def test_a_draft_that_changed_under_the_dialog_is_shown_and_not_published(client, dialog, editor, agent):
    seen = call("drafts.get", editor, agent.id).version
    call("drafts.update", editor, agent.id, instructions="Inesperado")
    assert "Inesperado" in client.post(dialog, {"expectedDraftVersion": seen, "how": "without_cases"}).text
    assert live(agent).number == 1


@pytest.mark.parametrize(("choice", "stays"), [({}, CHANGE["instructions"]), ({"live": "true"}, "De otra persona.")])
def test_a_conflict_with_the_live_agent_is_settled_in_the_dialog(client, dialog, editor, agent, choice, stays):
    call("agents.update", editor, agent.id, instructions="De otra persona.", overrideReason="No puede esperar.")
    assert "publish-submit" not in client.get(dialog).text
    seen = {"expectedDraftVersion": call("drafts.get", editor, agent.id).version}
    client.post(reverse("publishing:settle", args=[agent.id, "instructions"]), seen | choice)
    draft = call("drafts.get", editor, agent.id)
    assert (draft.content.instructions, draft.conflicts) == (stays, [])
