from datetime import timedelta

import pytest
from django.apps import apps
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import OrmQ

from evals.cases.operations import update_case
from evals.privacy.models import Policy
from evals.privacy.operations import update_policy
from evals.privacy.retention import queue_erasures
from raiz.common.errors import Forbidden
from tests.conftest import run_queued_tasks
from tests.evaluations.test_pages import read
from tests.factories import bot, contact, make_case, make_conversation, make_evaluation, make_replay

ANA = {"name": "Ana María del Río", "phone": "+57 300 123 4567"}
PERSONAL = "Soy ana maria, cc 52.987.654, ana@example.com"


@pytest.mark.parametrize("masking", [True, False])
def test_no_judge_reads_personal_data_unless_masking_was_turned_off(admin, agent, model, work, masking):
    if not masking:
        update_policy(admin, mask_personal_data=False)
    conversation = make_conversation(admin, agent, [contact(PERSONAL), bot("Hola Ana")], contact=ANA, status="closed")
    case = update_case(admin, make_case(admin, conversation).id, status="kept")
    make_evaluation(admin, agent, "live"), make_replay(admin, agent, feedbackCaseId=case.id)
    work()
    leaks = [any(data in prompt for data in ("52.987.654", "ana@", "maria")) for prompt in model.prompts("judge")]
    assert leaks == [not masking] * 3


def test_feedback_that_holds_personal_data_is_warned_of(api, editor, agent):
    conversation = make_conversation(editor, agent, contact=ANA)
    case = make_case(editor, conversation, expectation="Saludar a María.", preferredResponse="Hay cupo a las 9:00.")
    assert api.get(f"/v1/raiz/eval-cases/{case.id}").json()["personalDataIn"] == ["expectation"]


def test_retention_erases_old_conversations_except_those_of_kept_cases(api, editor, outsider, agent):
    def closed(days_ago):
        at = timezone.now() - timedelta(days=days_ago)
        return make_conversation(editor, agent, status="closed", closedAt=at.isoformat())

    recent, old, kept = closed(29), closed(31), closed(31)
    make_case(editor, old)
    update_case(editor, make_case(editor, kept).id, status="kept")
    update_policy(outsider, retention_days=1)
    assert api.patch("/v1/raiz/privacy", {"retentionDays": 30}).json() == {
        "maskPersonalData": True,
        "retentionDays": 30,
    }
    queue_erasures(), run_queued_tasks()
    assert agent.conversations.count() == 3
    Policy.objects.update(next_erasure_at=F("next_erasure_at") - timedelta(hours=1))
    queue_erasures(), queue_erasures()
    assert OrmQ.objects.count() == 2  # One for each workspace.
    run_queued_tasks()
    assert set(agent.conversations.all()) == {recent, kept}


def test_the_page_counts_the_conversations_that_outlive_the_period_because_their_contact_waits(admin, agent):
    for days_ago in (29, 31):
        at = (timezone.now() - timedelta(days=days_ago)).isoformat()
        make_conversation(admin, agent, [contact("Me duele", sentAt=at), bot("Le paso", sentAt=at)], handedOff=True)
    assert 'id="overdue"' not in read(admin, "/settings/privacy")
    update_policy(admin, retention_days=30)
    note = read(admin, "/settings/privacy").partition('id="overdue"')[2].partition("<form")[0]
    assert "1 conversación" in note and f"/agents/{agent.id}/conversations" in note


def test_only_an_admin_changes_the_policy_in_the_browser(client, admin, editor):
    with pytest.raises(Forbidden):
        update_policy(editor, retention_days=1)
    client.force_login(admin.user)
    assert "field-error" in client.post("/settings/privacy", {"retentionDays": "0"}).text
    client.post("/settings/privacy", {"retentionDays": "90", "maskPersonalData": "on"})
    assert 'value="90"' in client.get("/settings/privacy").text


def test_upgrading_masks_where_only_a_period_was_saved_and_respects_an_admin_who_said_no(admin, outsider):
    update_policy(admin, mask_personal_data=False, retention_days=90)
    update_policy(outsider, mask_personal_data=False)
    import_string("evals.privacy.migrations.0003_masking_by_default.mask_unless_turned_off")(apps, None)
    assert [Policy.of(one.workspace.id).mask_personal_data for one in (admin, outsider)] == [True, False]
