from raiz.agents import drafts, operations
from raiz.agents.models import Draft, DraftEdit
from raiz.agents.serializers import (
    AgentChanges,
    AgentInput,
    AgentOutput,
    BringBackInput,
    DraftChanges,
    DraftEditOutput,
    DraftOutput,
    PublishInput,
    SettingChangeOutput,
    VersionOutput,
)
from raiz.common.access import Actor, needs
from raiz.web.api.routes import Route
from raiz.web.paging import Page, PageQuery
from raiz.web.serializers import validated


@needs(*drafts.list_draft_edits.scopes)
def list_draft_edits(actor: Actor, agent_id: str, query: object) -> Page[DraftEdit]:
    """The draft's history, newest first."""
    return drafts.list_draft_edits(actor, agent_id, **validated(PageQuery, query))


@needs(*drafts.bring_back.scopes)
def bring_back(actor: Actor, agent_id: str, edit_id: str, data: object) -> Draft:
    """Put back what one entry of the history replaced, and take out what it added. The rest of the draft stays."""
    return drafts.bring_back(actor, agent_id, edit_id, **validated(BringBackInput, data))


routes = [
    Route("agents.create", "POST /agents", operations.create_agent, AgentOutput, AgentInput, status=201),
    Route("agents.list", "GET /agents", operations.list_agents, AgentOutput, query=PageQuery),
    Route("agents.get", "GET /agents/{id}", operations.get_agent, AgentOutput),
    Route("agents.update", "PATCH /agents/{id}", operations.update_agent, AgentOutput, AgentChanges),
    Route("agents.delete", "DELETE /agents/{id}", operations.delete_agent),
    Route(
        "agents.versions",
        "GET /agents/{id}/versions",
        operations.list_versions_with_content,
        VersionOutput,
        query=PageQuery,
    ),
    Route("agents.restore", "POST /agents/{id}/versions/{versionId}/restore", drafts.restore_version, DraftOutput),
    Route(
        "agents.settingChanges",
        "GET /agents/{id}/setting-changes",
        operations.list_setting_changes,
        SettingChangeOutput,
        query=PageQuery,
    ),
    Route("drafts.get", "GET /agents/{id}/draft", drafts.get_draft, DraftOutput),
    Route("drafts.update", "PATCH /agents/{id}/draft", drafts.update_draft, DraftOutput, DraftChanges),
    Route("drafts.discard", "DELETE /agents/{id}/draft", drafts.discard_draft),
    Route("drafts.history", "GET /agents/{id}/draft/history", list_draft_edits, DraftEditOutput, query=PageQuery),
    Route(
        "drafts.bringBack",
        "POST /agents/{id}/draft/history/{editId}/bring-back",
        bring_back,
        DraftOutput,
        BringBackInput,
    ),
    Route("drafts.publish", "POST /agents/{id}/draft/publish", drafts.publish_draft, AgentOutput, PublishInput),
]
