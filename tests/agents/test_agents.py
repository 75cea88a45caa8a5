import pytest

from raiz.agents.models import Agent
from raiz.agents.operations.agents import delete_agent
from raiz.agents.operations.drafts import DraftConflict, discard_draft, get_draft
from raiz.agents.problems import FlowInvalid
from raiz.common.errors import InvalidInput, VersionConflict
from raiz.conversations.models import Message
from tests.edge import call
from tests.factories import FLOW, SLOTS_TOOL, make_agent, make_kept_case, make_replay


def test_the_version_counts_every_change_but_the_layout(editor, agent):
    changes = [{"layout": {"a": {"x": 1, "y": 2}}}, {"name": "Otro"}, {"name": "Otro"}, {"instructions": "Nuevas."}]
    assert [call("agents.update", editor, agent.id, **change).version for change in changes] == [1, 2, 2, 3]
    assert agent.versions.count() == 2


def test_the_draft_holds_only_what_differs_from_live(editor, agent):
    draft = call("drafts.update", editor, agent.id, instructions=agent.content.instructions, model="arbolito/top")
    assert draft.candidate == {"model": "arbolito/top"}
    call("agents.update", editor, agent.id, model="arbolito/top")
    assert get_draft(editor, agent.id).candidate == {}


def test_a_conflict_blocks_publishing_until_the_field_is_saved_again(editor, agent):
    call("drafts.update", editor, agent.id, instructions="Del borrador.")
    call("agents.update", editor, agent.id, instructions="Arreglo urgente.")
    assert call("drafts.update", editor, agent.id, language="en").conflicts == ["instructions"]
    with pytest.raises(DraftConflict):
        call("drafts.publish", editor, agent.id)
    call("drafts.update", editor, agent.id, instructions="Del borrador.")
    assert call("drafts.publish", editor, agent.id).content.instructions == "Del borrador."


def test_a_stale_draft_is_neither_saved_nor_published(editor, agent):
    seen = call("drafts.update", editor, agent.id, instructions="Una.").version
    discard_draft(editor, agent.id)
    with pytest.raises(VersionConflict):
        call("drafts.update", editor, agent.id, instructions="Otra.", expectedVersion=seen)
    with pytest.raises(VersionConflict):
        call("drafts.publish", editor, agent.id, expectedDraftVersion=seen)


def test_an_invalid_flow_is_saved_but_never_goes_live(editor, agent):
    broken = {"flow": FLOW | {"edges": []}}
    call("drafts.update", editor, agent.id, **broken)
    for attempt in (lambda: call("drafts.publish", editor, agent.id), lambda: make_agent(editor, **broken)):
        with pytest.raises(FlowInvalid):
            attempt()


def tool(**fields):
    return {"integrationSkills": [SLOTS_TOOL | fields]}


@pytest.mark.parametrize(
    "bad",
    [
        {"instructions": 5},
        {"instructions": "  "},
        {"instruction": "misspelt"},
        {"language": "klingon"},
        {"timezone": "../etc"},
        {"layout": {"a": {"x": "nan", "y": 0}}},
        {"flow": FLOW | {"nodes": FLOW["nodes"] * 2}},
        {"integrationSkills": [SLOTS_TOOL] * 2},
        tool(name="go_to"),
        tool(name="con espacio"),
        tool(parameters={"type": "objeto"}),
        tool(sampleResult=2**60),
        tool(request={"url": "https://{sede}.example.com/"}),
        tool(request={"url": "file:///etc/hosts"}),
        tool(request={"url": "https://example.com", "headers": {"X-A": "a\r\nHost: b"}}),
        tool(request={"url": "https://example.com", "method": "POST"}),
    ],
    ids=lambda bad: str(bad)[-50:],
)
def test_bad_content_is_refused_by_field(editor, agent, bad):
    with pytest.raises(InvalidInput) as refusal:
        call("agents.update", editor, agent.id, **bad)
    assert refusal.value.details.keys() == bad.keys()


def test_deleting_an_agent_deletes_all_under_it_and_its_run_never_starts(editor, agent, model, work):
    make_kept_case(editor, agent)
    make_replay(editor, agent)
    delete_agent(editor, agent.id)
    work()
    assert (Agent.objects.count(), Message.objects.count(), model.requests) == (0, 0, [])
