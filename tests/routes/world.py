"""A workspace with one of everything that a route can name."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from evals.runs.evaluations.operations.starting import repeat_evaluation
from evals.runs.judge_checks.operations.checks import start_judge_check
from evals.runs.suggestions.operations import suggest_cases
from evals.runs.themes.operations import request_themes
from raiz.accounts.operations.invitations import invite
from raiz.agents.operations.resources import mark_of
from raiz.conversations.operations.conversations import say_in_test_chat
from raiz.imports.operations import create_import
from raiz.whatsapp.models import Channel
from raiz.workspaces.operations.connections import ConnectionForm, add_connection
from raiz.workspaces.operations.credentials import create_key, set_secret
from tests import factories as make
from tests.edge import call
from tests.factories import bot, contact
from tests.improvements.conftest import writes
from tests.scripted_model import BAD, Calls
from tests.whatsapp.conftest import settle
from tests.whatsapp.meta import Meta, make_channel

CONFIRMED = {"confirmCost": True}


def chat_file(text="Hola"):
    return SimpleUploadedFile("chats.jsonl", json.dumps({"externalId": text, "messages": [contact(text)]}).encode())


def build_world(admin, model, work, word):
    """The values that each parameter can take, by its name. `word` is in every text, so that a leak shows."""
    skill = {"name": f"Mover {word}", "description": "Cuando piden mover una cita", "instructions": word}
    resources = {
        "skills": [skill],
        "integrationSkills": [make.SLOTS_TOOL | {"request": {"url": model.url}, "inSimulation": "sample"}],
        "knowledge": [{"title": word, "text": word}],
    }
    agent = make.make_agent(admin, name=f"Citas {word}", instructions=f"Eres {word}.", flow=make.FLOW, **resources)
    agent = call("agents.update", admin, agent.id, instructions=f"Eres {word}, de la clínica.")  # It has a proof.
    call("drafts.update", admin, agent.id, instructions=f"Eres {word}, y saludas.")
    said = [contact(f"Soy {word}"), bot(f"{BAD} {word}", nodeId="saludo", endNodeId="agendar")]
    make.make_conversation(admin, agent, said, status="closed", contact={"name": word})
    still_open = make.make_conversation(admin, agent, [*said, contact("¿Hay cupo?")])
    added = [{"name": "otra", "arguments": {}, "result": word}]
    case = make.make_kept_case(admin, agent, said, expectation=f"Saludar a {word}.", toolResults=added)
    imported = create_import(admin, agent.id, chat_file(word))
    previewed = create_import(admin, agent.id, chat_file(f"{word} 2"), preview=True)

    model.agent = [Calls(make.SLOTS_TOOL["name"], {"sede": word}), f"Hay cupo, {word}."]  # A call with no recording.
    replay = work(make.make_replay(admin, agent, name=word))
    proposal = work(call("evalRuns.create", admin, agentId=agent.id, feedbackCaseId=case.id, **CONFIRMED))
    models = [{"model": "agent"}, {"model": "small"}]
    compared = work(call("modelComparisons.create", admin, agentId=agent.id, models=models, name=word, **CONFIRMED))
    simulated = work(make.make_evaluation(admin, agent, name=f"Simulada {word}", count=1))
    repeat = work(repeat_evaluation(admin, simulated.id))
    live = work(make.make_evaluation(admin, agent, "live", name=f"En vivo {word}"))
    model.judge = [{"themes": [{"name": word, "expectation": word}]}, {"c1": 1}, None]
    theme = work(request_themes(admin, live.id)).themes.get()
    edit = {"why": word, "place": "instructions", "old": "", "new": "Ofrece otra sede."}
    model.agent = lambda request: word if edit["new"] in request["messages"][0]["content"] else BAD
    writes(model, [edit])
    improvement = work(call("improvements.create", admin, agentId=agent.id, name=word, **CONFIRMED))
    model.agent, model.judge = f"Hay cupo, {word}.", None
    monitor = call("monitors.create", admin, agentId=agent.id, name=word, every="day", **CONFIRMED)
    connection = add_connection(admin, ConnectionForm("compatible", word[-20:], model.url, model=word))
    set_secret(admin, word, value=word, host="agenda.example")
    key, _ = create_key(admin, name=word, scopes=["raiz:agents:read"])
    check = work(start_judge_check(admin, agent.id))
    suggestions = work(suggest_cases(admin, agent.id, about=["tools"]))
    opinion = call("opinions.create", admin, resultId=replay.results.get().id, agrees=False).row
    Channel.objects.update(phone_number_id="999")  # The fake Graph API has one number, which an earlier world took.
    channel = make_channel(admin, agent)
    Meta(channel).delivers(f"Soy {word}")
    settle()
    on_whatsapp = channel.threads.get().conversation
    content = agent.content

    return {
        "workspace_id": [admin.workspace.id],
        "agent_id": [agent.id],
        "edit_id": [agent.draft_edits.earliest("number").id],
        "version_id": [agent.live_id],
        "conversation_id": [case.conversation_id, still_open.id],
        "message_id": [case.reply_message_id],
        "chat_id": [say_in_test_chat(admin, agent.id, "", word).id],
        "import_id": [imported.id, previewed.id],
        "case_id": [case.id],
        "eval_run_id": [replay.id, proposal.id],
        "evaluation_id": [live.id, repeat.id],
        "run_id": [live.id, replay.id, check.id, repeat.id, proposal.id, suggestions.id],
        "baseline_id": [simulated.id, proposal.id],
        "result_id": [replay.results.get().id, live.results.get().id, repeat.results.get().id],
        "model_comparison_id": [compared.id],
        "suggestion_id": [suggestions.id],
        "theme_id": [theme.id],
        "improvement_id": [improvement.id],
        "monitor_id": [monitor.id],
        "judge_check_id": [check.id],
        "opinion_id": [opinion.id],
        "channel_id": [channel.id],
        "whatsapp_conversation_id": [on_whatsapp.id],
        "whatsapp_message_id": [on_whatsapp.messages.last().id],
        "member_id": [make.make_member(admin.workspace, "editor").user.membership.id],
        "invitation_id": [invite(admin, role="editor", note=word).id],
        "key_id": [key.id],
        "connection_name": [connection.name],
        "secret_name": [word],
        "mark": [mark_of(one[0]) for one in (content.skills, content.integration_skills, content.knowledge)],
    }
