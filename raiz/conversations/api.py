from raiz.conversations.operations import conversations as operations
from raiz.conversations.operations import turns
from raiz.conversations.serializers import (
    CloseInput,
    ConversationInput,
    ConversationOutput,
    ConversationQuery,
    ConversationSummary,
    MessageInput,
    MessageOutput,
)
from raiz.web.api.routes import Route

routes = [
    Route(
        "conversations.create",
        "POST /conversations",
        operations.create_conversation,
        ConversationOutput,
        ConversationInput,
        status=201,
    ),
    Route(
        "conversations.list",
        "GET /conversations",
        operations.list_conversations,
        ConversationSummary,
        query=ConversationQuery,
    ),
    Route("conversations.get", "GET /conversations/{id}", operations.get_conversation, ConversationOutput),
    Route(
        "conversations.addMessage",
        "POST /conversations/{id}/messages",
        operations.add_message,
        MessageOutput,
        MessageInput,
        status=201,
    ),
    Route("conversations.reply", "POST /conversations/{id}/reply", turns.reply, MessageOutput, status=201),
    Route(
        "conversations.close",
        "POST /conversations/{id}/close",
        operations.close_conversation,
        ConversationOutput,
        CloseInput,
    ),
    Route("conversations.delete", "DELETE /conversations/{id}", operations.delete_conversation),
    Route(
        "conversations.startTestChat",
        "POST /agents/{id}/test-chats",
        operations.start_test_chat,
        ConversationOutput,
        status=201,
    ),
]
