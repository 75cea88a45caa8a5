from raiz.agents.operations import agents as operations
from raiz.agents.operations import drafts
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
from raiz.web.api.routes import Route
from raiz.web.paging import PageQuery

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
    Route(
        "drafts.history", "GET /agents/{id}/draft/history", drafts.list_draft_edits, DraftEditOutput, query=PageQuery
    ),
    Route(
        "drafts.bringBack",
        "POST /agents/{id}/draft/history/{editId}/bring-back",
        drafts.bring_back,
        DraftOutput,
        BringBackInput,
    ),
    Route("drafts.publish", "POST /agents/{id}/draft/publish", drafts.publish_draft, AgentOutput, PublishInput),
]
