import pytest
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

from raiz.conversations.models import Conversation
from raiz.traces.otlp import PROTOBUF


@pytest.fixture
def address(agent):
    return f"/v1/raiz/agents/{agent.id}/otlp/v1/traces"


@pytest.fixture
def send(api, address):
    """Posts the SDK's finished spans, encoded as its exporter does."""

    def post(spans):
        response = api.post(address, encode_spans(spans).SerializeToString(), content_type=PROTOBUF)
        assert response.status_code == 200, response.content
        return response

    return post


@pytest.fixture
def chats(agent):
    """Each conversation's roles and texts, by its externalId."""

    def read():
        stored = Conversation.objects.filter(agent=agent).prefetch_related("messages")
        return {one.external_id: [(said.role, said.text) for said in one.messages.all()] for one in stored}

    return read
