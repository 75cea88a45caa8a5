"""`pull`, `push` and `replay` with a folder."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from jsonschema import Draft202012Validator

from evals.example.operations import CLINIC
from evals.gate.publishing import GateUnmet
from evals.suites.serializers import TestInput as FileTest
from raiz.agents.operations.agents import get_agent
from raiz.agents.operations.drafts import get_draft
from raiz.common.errors import Forbidden
from raiz.remote.parsing import read_values
from raiz.workspaces.operations.credentials import create_key
from tests.edge import call
from tests.factories import bot, contact, make_kept_case, make_written_case

ROOT = Path(__file__).parents[2]
PASSES, FAILS = [{"says": "jueves"}], [{"says": "viernes"}]


def written(key, checks=PASSES, **fields):
    return {"key": key, "history": [{"role": "contact", "text": f"Hola, {key}"}], "checks": checks, **fields}


@pytest.fixture
def folder(tmp_path):
    def write(*tests):
        (tmp_path / "agent/tests").mkdir(parents=True, exist_ok=True)
        (tmp_path / "agent/agent.yaml").write_text("name: Del archivo\nsettings: {evalGate: false}\n")
        (tmp_path / "agent/instructions.md").write_text("Ofrece otra sede.\n")
        (tmp_path / "agent/tests/a.yaml").write_text("# Mine.\n" + yaml.dump(list(tests)))
        return tmp_path / "agent"

    return write


def outcomes():
    return {test.get("name"): [one.tag for one in test] for test in ElementTree.parse("report.xml").iter("testcase")}


def everything_in(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


def test_a_pulled_folder_has_no_patients_words_and_pushes_back_unchanged(raiz, editor, agent, tmp_path):
    documents = [{"title": title, "text": " Uno\r\nDos\n"} for title in ("Z", "../../fuera", "Z", "a\nb")]
    call("drafts.update", editor, agent.id, knowledge=documents)
    make_kept_case(editor, agent, [contact("Soy Amparo"), bot("Hola")], key="de-amparo")
    make_written_case(editor, agent, "no", checks=[{"says": "123"}], now="2027-03-03T09:00:00-05:00")
    make_written_case(editor, agent, key="b", status="open", history=None, scenario={"goal": "Cita"}, checks=PASSES)
    before = list(agent.cases.values()), get_draft(editor, agent.id).content.sha256

    assert raiz("pull", "deep/agent", "--draft").exit_code == 0
    pulled = everything_in(tmp_path / "deep")
    assert len(pulled) == 8 and all(name.startswith("agent/") for name in pulled)
    assert "amparo" not in str(pulled).lower()
    assert raiz("push", "deep/agent", "--prune").output == "The draft differs from live in: knowledge.\n"
    assert (list(agent.cases.values()), get_draft(editor, agent.id).content.sha256) == before

    raiz("pull", "deep/agent")
    assert not list((tmp_path / "deep/agent/knowledge").iterdir())


def test_pull_leaves_each_test_in_its_file_and_rewrites_only_what_changed(raiz, editor, agent, folder):
    scenario = {"key": "s", "scenario": {"goal": "Cita"}, "checks": PASSES, "now": "2027-03-03T09:00-05:00"}
    tests = folder(written("a"), scenario) / "tests"
    raiz("push", "agent")
    (tests / "b.yaml").write_text(yaml.dump([written("unpushed")]))
    before = everything_in(tests)
    assert "unpushed" in raiz("pull", "agent").output
    assert everything_in(tests) == before

    call("evalCases.update", editor, agent.cases.get(key="a").id, checks=FAILS)
    raiz("pull", "agent")
    assert everything_in(tests).keys() == before.keys()
    assert read_values(tests / "a.yaml")[0] == written("a", FAILS)


def test_an_endpoint_goes_through_a_folder(raiz, editor, agent):
    endpoint = {"protocol": "openai", "url": "https://agente.example/v1/chat/completions", "release": "1.10"}
    pulled = call("drafts.update", editor, agent.id, endpoint=endpoint).content.sha256
    raiz("pull", "agent", "--draft")
    call("drafts.discard", editor, agent.id)
    assert (raiz("push", "agent").exit_code, get_draft(editor, agent.id).content.sha256) == (0, pulled)


def test_pull_follows_no_link_out_of_its_folder(raiz, tmp_path):
    (tmp_path / "agent").mkdir()
    (tmp_path / "agent/instructions.md").symlink_to(tmp_path / "elsewhere.md")
    assert "out of the folder" in raiz("pull", "agent").output
    assert not (tmp_path / "elsewhere.md").exists() and not (tmp_path / "agent/agent.yaml").exists()


def test_push_goes_by_key_and_removes_only_when_told(raiz, editor, agent, folder):
    from_a_reply = make_kept_case(editor, agent)
    known = make_written_case(editor, agent, key="a", checks=FAILS, status="dismissed")
    make_written_case(editor, agent, key="old", checks=PASSES)
    folder(written("a"), written("b"))
    assert raiz("push", "agent").output.startswith("Tests added: b.\nTests updated: a.\n")
    known.refresh_from_db()
    assert (known.status, known.checks, agent.cases.count()) == ("kept", PASSES, 4)
    assert get_agent(editor, agent.id).settings["evalGate"]

    assert raiz("push", "change.json", "--prune").exit_code == 2
    assert "Tests removed: old." in raiz("push", "agent", "--prune").output
    assert set(agent.cases.values_list("key", flat=True)) == {from_a_reply.key, "a", "b"}


def test_a_test_that_was_pulled_while_open_does_not_undo_its_review(editor, agent, model):
    make_written_case(editor, agent, **written("a"))
    tests = [written("a", FAILS, status="open"), written("b", status="open")]
    assert call("suites.coverage", editor, agent.id, tests=tests).unpushed_keys == ["a"]
    call("suites.push", editor, agent.id, tests=tests)
    assert dict(agent.cases.values_list("key", "status")) == {"a": "kept", "b": "open"}


def test_a_mistake_names_its_place_and_nothing_is_stored(raiz, editor, agent, folder):
    make_kept_case(editor, agent, key="taken")
    mistakes = {
        "a.yaml, test «b», checks[0].say: Unknown field": ("tests/a.yaml", [written("b", [{"say": "x"}])]),
        "a.yaml, test «b», checks[0]: This is not a valid pattern": (
            "tests/a.yaml",
            [written("b", [{"matches": "("}])],
        ),
        "b.yml, test «b», expectation: Write what": ("tests/b.yml", [written("b", [])]),
        "b.yml, test «b», now: Give the time with its offset": ("tests/b.yml", [written("b", now="2027-03-03 09:00")]),
        "b.yml, test «taken», key: Another case": ("tests/b.yml", [written("taken")]),
        "b.yml, test «a», key: A test in": ("tests/b.yml", [written("a")]),
        "b.yml, test 1, key: Give each test a key": ("tests/b.yml", [{"name": "b"}]),
        "b.txt: Files of tests end in .yaml": ("tests/b.txt", [written("b")]),
        "agent.yaml, skills[0].name: This field is required": ("agent.yaml", {"skills": [{}]}),
    }
    for complaint, (name, values) in mistakes.items():
        file = folder(written("a")) / name
        file.write_text(yaml.dump(values))
        done = raiz("push", "agent")
        assert (done.exit_code, complaint in done.output) == (2, True), done.output
        file.unlink()
    assert (agent.cases.count(), get_draft(editor, agent.id).candidate) == (1, {})


def test_a_push_that_the_draft_or_the_gate_refuses_stores_no_test(raiz, editor, agent, folder):
    folder(written("a"))
    call("drafts.update", editor, agent.id, instructions="De la recepción.")
    assert [raiz("push", "agent").exit_code, raiz("push", "agent", "--publish").exit_code] == [2, 1]
    assert (agent.cases.count(), get_agent(editor, agent.id).name) == (0, agent.name)


def test_push_warns_of_an_unknown_tool_and_needs_the_scope_of_cases(raiz, admin, agent, folder):
    folder(written("a", [{"neverCalls": {"name": "borrar"}}]))
    _, key = create_key(admin, name="Only agents", scopes=["raiz:agents:write"])
    assert Forbidden.code in raiz("push", "agent", key=key).output
    assert raiz("push", "change.json", key=key).exit_code == 0
    assert "test «a», checks[0]: The agent has no tool borrar" in raiz("push", "agent").output


def test_replay_tries_a_folders_tests_and_publishes_once_they_are_pushed(
    raiz, client, editor, agent, folder, model, background_worker
):
    make_written_case(editor, agent, name="Del navegador", checks=PASSES)
    make_written_case(editor, agent, **written("changed", FAILS))
    stored = list(agent.cases.values())
    folder(written("changed"), written("new", FAILS))
    done = raiz("replay", "--candidate", "agent", "--junit", "report.xml")
    assert (done.exit_code, list(agent.cases.values())) == (1, stored)
    assert outcomes() == {"Del navegador": [], "changed": [], "new": ["failure"], "changed (as stored)": ["skipped"]}
    client.force_login(editor.user)
    assert "viernes" in client.get(done.output.split()[-1], follow=True).text
    gate = call("evalRuns.coverage", editor, agent.runs.first().id)
    assert (gate.passed, len(gate.untested), gate.failed, gate.set_aside) == (1, 1, [], [])

    folder(written("changed"))
    refused = raiz("replay", "--candidate", "agent", "--junit", "report.xml", "--publish")
    assert (refused.exit_code, "Push these tests first: changed." in refused.output) == (1, True)
    assert (agent.runs.count(), Path("report.xml").exists()) == (2, False)
    raiz("push", "agent")
    assert raiz("push", "agent", "--publish", "--run", agent.runs.order_by("id").first().id).exit_code == 0


def test_a_run_of_unstored_tests_does_not_open_even_a_lenient_gate(editor, agent, model, work):
    call("agents.update", editor, agent.id, settings={"evalGateStrict": False})
    make_written_case(editor, agent, checks=FAILS)
    change, tests = {"instructions": "Otra."}, [written("easy", tags=["x"])]
    (run,) = call("suites.replay", editor, agent.id, candidate=change, tests=tests, tags=["x"], confirmCost=True).rows
    work()
    with pytest.raises(GateUnmet):
        call("agents.update", editor, agent.id, **change, evalRunId=run.id)
    call("suites.push", editor, agent.id, tests=tests)
    assert call("agents.update", editor, agent.id, **change, evalRunId=run.id).version == 3


def test_a_tag_narrows_a_replay_and_says_what_it_left_out(raiz, editor, agent, model, background_worker):
    make_written_case(editor, agent, **written("a", tags=["urgencias"]))
    make_written_case(editor, agent, **written("b", FAILS))
    done = raiz("replay", "--tag", "Urgencias", "--junit", "report.xml")
    assert (done.exit_code, outcomes(), "1 NOT RUN" in done.output) == (0, {"a": [], "b": ["skipped"]}, True)
    assert raiz("replay", "--tag", "urgencias", "--publish").exit_code == 2
    assert raiz("replay", "--tag", "urgencias", "--tag", "urgensias").exit_code == 2
    assert agent.runs.count() == 1
    assert raiz("replay").exit_code == 1
    assert "b was not run, but it already stands as failed" in raiz("replay", "--tag", "urgencias").output


def test_the_manuals_recipe_publishes_a_change(editor, agent, key, model, live_server, background_worker, tmp_path):
    make_written_case(editor, agent, **written("a"))
    first, *others = re.findall(r"```bash\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL)
    edit = "echo Saluda. >>agent/instructions.md; sed s/'key: a'/'key: b'/ agent/tests/cases.yaml >agent/tests/b.yaml\n"
    script = f'raiz() {{ "{sys.executable}" "{ROOT}/manage.py" "$@"; }}\n' + first + edit + "".join(others)
    environment = os.environ | {"RAIZ_URL": live_server.url, "RAIZ_API_KEY": key, "RAIZ_AGENT": agent.id}
    done = subprocess.run(["bash", "-ec", script], env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    live = get_agent(editor, agent.id).live
    assert (live.is_tested, live.stored.content.instructions.endswith("Saluda."), agent.cases.count()) == (
        True,
        True,
        2,
    )


def test_the_published_schemas_take_the_example_and_the_manual_and_no_misspelling(client, db, tmp_path):
    agent, tests = (client.get(f"/v1/schemas/{name}.json").json() for name in ("agent", "tests"))
    Draft202012Validator.check_schema(tests)
    assert tests["$defs"]["TestInput"]["properties"].keys() == FileTest().fields.keys()
    Draft202012Validator(agent).validate(read_values(CLINIC / "agent.yaml", agent))
    manual = (ROOT / "docs/agent-files.md").read_text("utf-8").split("```yaml")[1].split("```")[0]
    (tmp_path / "manual.yaml").write_text(manual, "utf-8")
    for file in [tmp_path / "manual.yaml", *(CLINIC / "tests").iterdir()]:
        Draft202012Validator(tests).validate(read_values(file, tests))
    for wrong in (written("a", [{"say": "x"}]), written(None), written("a", [{"maxWords": 0}])):
        assert not Draft202012Validator(tests).is_valid([wrong])
