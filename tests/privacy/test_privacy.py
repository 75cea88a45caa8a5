from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from django_q.models import OrmQ

from evals.cases.operations import update_case
from evals.privacy.masking import Mask
from evals.privacy.models import Policy
from evals.privacy.operations import update_policy
from evals.privacy.retention import queue_erasures
from raiz.common.errors import Forbidden
from tests.conftest import run_queued_tasks
from tests.factories import bot, contact, make_case, make_conversation, make_evaluation, make_replay

ANA = {"name": "Ana María del Río", "phone": "+57 300 123 4567"}
PERSONAL = "Soy ana maria, cc 52.987.654, ana@example.com"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (PERSONAL, "Soy [name 1] [name 2], cc [number 3], [email 4]"),
        ("Llama al 3001234567 o al +57 (300) 123-4567", "Llama al [phone 1] o al [phone 1]"),
        ("cc52987654 y no 52 987 655, sino 52.987.654", "cc[number 1] y no [number 2], sino [number 1]"),
        ("52,123,456 o 52.123.456", "[number 1] o [number 1]"),
        ("1020304050 300 123 4567 52987654", "[number 1] [phone 2] [number 3]"),
        ("CURP GODE561231HDFRRN09", "CURP [document 1]"),
        ("cc 52987654 10:30 am", "cc [number 1] 10:30 am"),
        *(
            (kept, kept)
            for kept in ["mañana del 2026-12-25T09:00 al 26.12.2026", "$ 1.200.000 o 1.500.000 pesos", "85000"]
        ),
    ],
)
def test_the_same_value_gets_the_same_label_and_dates_and_prices_stay(text, masked):
    assert Mask(ANA)(text) == masked


def test_numbers_in_tool_calls_are_masked_like_those_in_text():
    assert Mask({})(["52.987.654", {"cc": 52987654, "ok": True}]) == ["[number 1]", {"cc": "[number 1]", "ok": True}]


def test_keys_and_floats_are_masked_but_not_the_names_of_fields():
    assert Mask(ANA)({"1020304050": {"Ana": 1020304050.0, "ana": 0.5}}) == {
        "[number 1]": {"[name 2]": "[number 1]", "ana": 0.5}
    }


def test_an_amount_that_is_a_price_in_the_reply_stays_in_the_tools_result():
    said = [{"precio": 1500000}, "Son 1.500.000, sí: $1.500.000"]
    assert Mask({})(said) == said


@pytest.mark.parametrize("masking", [True, False])
def test_no_judge_reads_personal_data_when_masking_is_on(admin, agent, model, work, masking):
    update_policy(admin, {"maskPersonalData": masking})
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
    update_policy(outsider, {"retentionDays": 1})
    assert api.patch("/v1/raiz/privacy", {"retentionDays": 30}).json() == {
        "maskPersonalData": False,
        "retentionDays": 30,
    }
    queue_erasures(), run_queued_tasks()
    assert agent.conversations.count() == 3
    Policy.objects.update(next_erasure_at=F("next_erasure_at") - timedelta(hours=1))
    queue_erasures(), queue_erasures()
    assert OrmQ.objects.count() == 2  # One for each workspace.
    run_queued_tasks()
    assert set(agent.conversations.all()) == {recent, kept}


def test_only_an_admin_changes_the_policy_in_the_browser(client, admin, editor):
    with pytest.raises(Forbidden):
        update_policy(editor, {"retentionDays": 1})
    client.force_login(admin.user)
    assert "field-error" in client.post("/settings/privacy", {"retentionDays": "0"}).text
    client.post("/settings/privacy", {"retentionDays": "90", "maskPersonalData": "on"})
    assert 'value="90"' in client.get("/settings/privacy").text
