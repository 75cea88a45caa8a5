import pytest
from django.db import connection

from raiz.agents.operations.agents import update_agent
from raiz.agents.problems import RunsElsewhere, ToolHasNoAddress
from raiz.common.errors import Forbidden, InvalidInput, InvalidState, NotFound
from raiz.conversations.models import Conversation
from raiz.whatsapp.models import Channel
from raiz.whatsapp.operations import channels
from tests.factories import make_agent
from tests.whatsapp.conftest import settle
from tests.whatsapp.fake_graph import TOKEN
from tests.whatsapp.meta import SECRET, channel_fields, envelope, make_channel


def test_connecting_learns_the_number_subscribes_and_encrypts(channel, graph):
    assert (channel.display_number, graph.others[-1][0]) == ("+57 601 555 1000", "/v25.0/2000/subscribed_apps")
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM whatsapp_channel")
        row = repr(cursor.fetchall())
    assert not any(secret in row for secret in (TOKEN, SECRET, channel.verify_token))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("accessToken", "vencido"),
        ("accessToken", "con espacio ñ"),
        ("phoneNumberId", "+57 300"),
        ("phoneNumberId", "7"),
        ("businessAccountId", "7"),
        ("appSecret", ""),
    ],
)
def test_a_wrong_value_is_named_and_nothing_is_stored(admin, agent, graph, field, value):
    with pytest.raises(InvalidInput) as refusal:
        make_channel(admin, agent, **{field: value})
    assert (list(refusal.value.details), Channel.objects.count()) == ([field], 0)


def test_connecting_says_when_meta_does_not_answer(admin, agent, graph):
    graph.stop()
    with pytest.raises(InvalidState):
        make_channel(admin, agent)


def test_only_its_admins_reach_a_channel_and_a_number_is_connected_once(channel, agent, editor, outsider):
    for operation in (channels.get_channel, channels.check_channel, channels.disconnect_channel):
        for actor, error in ((editor, Forbidden), (outsider, NotFound)):
            with pytest.raises(error):
                operation(actor, channel.id)
    with pytest.raises(NotFound):
        make_channel(outsider, agent, phoneNumberId="10001")
    with pytest.raises(InvalidInput):
        make_channel(outsider, make_agent(outsider))


def test_the_test_names_each_broken_link(admin, channel, meta, graph, model):
    def broken():
        return [bool(finding.advice) for finding in channels.check_channel(admin, channel.id)]

    assert broken() == [False, True, False]
    meta.delivers("Hola")
    graph.token = "otro"
    assert broken() == [True, False, False]
    channels.update_channel(admin, channel.id, access_token="otro")
    assert (broken(), graph.attempts) == ([False, False, False], [])


def test_disconnecting_forgets_the_tokens_and_connecting_again_resumes(admin, agent, channel, meta, model):
    meta.delivers("Hola")
    settle()
    channels.disconnect_channel(admin, channel.id)
    assert Channel.objects.values_list("access_token", "app_secret", "verify_token").get() == ("", "", "")
    assert meta.post(envelope()).status_code == 403
    make_channel(admin, agent)
    meta.delivers("Sigo aquí")
    settle()
    assert Conversation.objects.get().message_count == 4


def test_history_is_asked_of_meta(admin, channel, graph):
    channels.request_history(admin, channel.id)
    assert graph.others[-1] == ("/v25.0/1000/smb_app_data", {"messaging_product": "whatsapp", "sync_type": "history"})


def test_no_page_shows_a_stored_token_and_an_empty_field_keeps_it(client, admin, editor, agent, channel):
    edit = f"/settings/channels/{channel.id}/edit"
    client.force_login(admin.user)
    pages = [client.get("/settings/channels"), client.get(edit), client.post(f"/settings/channels/{channel.id}/test")]
    for page in pages:
        assert page.status_code == 200
        assert TOKEN not in page.text and SECRET not in page.text
    assert client.post(edit, {"agentId": agent.id, "accessToken": "", "appSecret": ""}).status_code == 204
    assert Channel.objects.values_list("access_token", "app_secret", "agent_answers").get() == (TOKEN, SECRET, False)

    client.force_login(editor.user)
    refused = [client.get("/settings/channels"), client.post("/settings/channels/new", channel_fields(agent))]
    assert [page.status_code for page in refused] == [403, 403]


def test_an_agent_whose_tool_has_only_a_sample_cannot_be_set_to_answer_a_number(admin, agent, graph):
    with_sample = make_agent(admin, integrationSkills=[{"name": "agendar", "description": "Agenda", "sampleResult": 1}])
    with pytest.raises(ToolHasNoAddress, match="agendar"):
        make_channel(admin, with_sample)
    channel = make_channel(admin, agent)
    with pytest.raises(ToolHasNoAddress):
        channels.update_channel(admin, channel.id, agent_id=with_sample.id)
    channels.update_channel(admin, channel.id, agent_id=with_sample.id, agent_answers=False)
    with pytest.raises(ToolHasNoAddress):
        channels.update_channel(admin, channel.id, agent_answers=True)
    assert not Channel.objects.get().agent_answers


def test_an_agent_that_runs_elsewhere_never_answers_a_number(admin, agent, graph):
    endpoint = {"protocol": "raiz", "url": "https://staging.example/agent"}
    with pytest.raises(RunsElsewhere):
        make_channel(admin, make_agent(admin, endpoint=endpoint))
    make_channel(admin, agent)
    with pytest.raises(RunsElsewhere):
        update_agent(admin, agent.id, endpoint=endpoint)
