"""An agent and its tests as a folder for git, or the agent alone as one file. docs/agent-files.md gives the format."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from django.utils.text import slugify
from pydantic.alias_generators import to_camel

from raiz.common.json import Json
from raiz.remote.parsing import YAML_SUFFIXES, BadFile, read_text, read_values, with_plain_newlines
from raiz.runtime.content import Content, same_json

CONTENT_FIELDS = [to_camel(name) for name in Content.model_fields]
AGENT, INSTRUCTIONS, KNOWLEDGE, TESTS = "agent.yaml", "instructions.md", "knowledge", "tests"
MOST_PROBLEMS = 20
# How the API places a problem inside a field: `[2].checks[0].says: Too long.`
PLACED = re.compile(r"(?:((?:\[\d+\]|\w+)(?:\[\d+\]|\.[^:]+?)*): )?(.*)", re.DOTALL)

Schemas = Callable[[str], Json]  # Gives the JSON Schema named `agent` or `tests`.


@dataclass
class AgentFiles:
    """What was read, and where each part of it came from."""

    path: Path
    fields: Json  # The body of `POST /agents`.
    tests: list[Json] | None = None  # None when there is no folder of tests.
    places: dict[str, str] = field(default_factory=dict)  # By a part's place in a request, such as `tests[2]`.

    @property
    def content(self) -> Json:
        """An unknown field counts as content, so that the server refuses it."""
        return {name: value for name, value in self.fields.items() if name not in ("name", "layout", "settings")}

    @property
    def looks(self) -> Json:
        return {name: self.fields[name] for name in ("name", "layout") if name in self.fields}

    def keep_spacing_of(self, *contents: Json) -> None:
        """Markdown files lose line endings and outer spaces, which a hash counts. Take those from these contents."""
        exact = {_tidy(text): text for text in reversed([one["instructions"] for one in contents])}
        self.fields["instructions"] = exact.get(self.fields["instructions"], self.fields["instructions"])
        documents = {_markdown(document): document for one in reversed(contents) for document in one[KNOWLEDGE]}
        self.fields[KNOWLEDGE] = [documents.get(_markdown(document), document) for document in self.fields[KNOWLEDGE]]

    def blame(self, code: str, details: Json) -> BadFile | None:
        """The API's refusal of these files, in terms of the files. None if the refusal is about something else."""
        if code == "FLOW_INVALID":
            found = [("flow", f"{one['nodeId'] or 'start'}: {one['message']}") for one in details["problems"]]
        elif code == "INVALID_INPUT" and details.keys() & {"candidate", TESTS, *self.fields, "name", "instructions"}:
            found = [_placed(name, message) for name, messages in details.items() for message in messages]
        else:
            return None
        return BadFile("\n".join(f"{self.place_of(place)}: {problem}" for place, problem in found[:MOST_PROBLEMS]))

    def place_of(self, place: str) -> str:
        part, _dot, inner = place.partition(".")
        if part in self.places:
            return ", ".join(filter(None, [self.places[part], inner]))
        return ", ".join(filter(None, [str(self.path / AGENT if self.path.is_dir() else self.path), place]))


def _placed(name: str, message: str) -> tuple[str, str]:
    inner, problem = PLACED.findall(message)[0]
    place = name + inner if inner[:1] in ("", "[") else f"{name}.{inner}"
    return re.sub(r"^candidate(\.|$)", "", place), problem


# Reading


def read(path: Path, schemas: Schemas, live: Json | None = None) -> AgentFiles:
    """`live` is the agent that supplies what the files leave out."""
    if path.is_file():
        return AgentFiles(path, _read_fields(path, schemas))
    files = AgentFiles(path, _read_fields(path / AGENT, schemas))
    if misplaced := files.fields.keys() & {"instructions", KNOWLEDGE, TESTS}:
        problem = "instructions go in instructions.md, documents in knowledge/, and tests in tests/."
        raise BadFile.at(path / AGENT, f"Move `{min(misplaced)}` out: {problem}")
    documents = _read_documents(path)
    files.fields |= {"instructions": _tidy(read_text(path / INSTRUCTIONS)), KNOWLEDGE: list(documents.values())}
    files.places = {
        "instructions": str(path / INSTRUCTIONS),
        KNOWLEDGE: str(path / KNOWLEDGE),
        TESTS: str(path / TESTS),
    }
    files.places |= {f"{KNOWLEDGE}[{position}]": str(file) for position, file in enumerate(documents)}
    if (path / TESTS).is_dir():
        files.tests = []
        for file, tests in _read_tests(path, schemas, (live or {}) | files.fields).items():
            for test in tests:
                files.places[f"{TESTS}[{len(files.tests)}]"] = f"{file}, test «{test['key']}»"
                files.tests.append(test)
    return files


def read_lists(folder: Path, noun: str, *guides: Any) -> Iterator[tuple[Path, list[Any]]]:
    """The list in each file under a folder. A file of another kind is refused, so that none is passed over unseen."""
    for file in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.is_dir() or is_hidden or file.suffix.lower() == ".md":
            continue
        if file.suffix.lower() not in YAML_SUFFIXES:
            raise BadFile.at(file, f"Files of {noun} end in .yaml. Rename this one, or move it out.")
        written = read_values(file, *guides)
        if not isinstance(written, list | None):
            raise BadFile.at(file, f"Write a list of {noun} here, each beginning with a dash.")
        yield file, written or []


def _read_fields(path: Path, schemas: Schemas) -> Json:
    fields = read_values(path, schemas("agent"))
    if not isinstance(fields, dict):
        raise BadFile.at(path, "Write the agent's fields here, such as `name: My agent`.")
    return fields


def _read_documents(folder: Path) -> dict[Path, Json]:
    documents = {}
    for file in sorted(folder.glob(f"{KNOWLEDGE}/*.[mM][dD]")):
        heading, _newline, text = read_text(file).lstrip().partition("\n")
        if not heading.startswith("# "):
            raise BadFile.at(file, "Begin the document with `# Its title`, and write its text below.")
        documents[file] = {"title": heading.removeprefix("# ").strip(), "text": text.strip()}
    return documents


def _read_tests(folder: Path, schemas: Schemas, agent: Json) -> dict[Path, list[Json]]:
    by_file = dict(read_lists(folder / TESTS, "tests", schemas("tests"), _parameters_of(agent)))
    homes: dict[str, Path] = {}
    for file, tests in by_file.items():
        for number, test in enumerate(tests, 1):
            if not (isinstance(test, dict) and isinstance(key := test.get("key"), str)):
                raise BadFile.at(f"{file}, test {number}, key", "Give each test a key, such as `key: dolor-de-pecho`.")
            if key in homes:
                raise BadFile.at(f"{file}, test «{key}», key", f"A test in {homes[key]} has this key too.")
            homes[key] = file
    return by_file


def _parameters_of(agent: Json) -> dict[str, Json]:
    """Nothing has validated these tools yet."""
    tools, parameters = agent.get("integrationSkills"), {}
    for tool in tools if isinstance(tools, list) else []:
        match tool:
            case {"name": str(name), "parameters": {"properties": dict(properties)}}:
                kinds = {key: {"type": one.get("type")} for key, one in properties.items() if isinstance(one, dict)}
                parameters[name] = {"properties": kinds}
    return parameters


def _tidy(text: str) -> str:
    return with_plain_newlines(text).strip()


def _markdown(document: Json) -> str:
    return f"# {' '.join(document['title'].split())}\n\n{_tidy(document['text'])}\n"


# Writing


def write_file(path: Path, agent: Json) -> None:
    fields = {name: agent[name] for name in ["name", *CONTENT_FIELDS, "layout"]}
    is_yaml = path.suffix.lower() in YAML_SUFFIXES
    path.write_text(_yaml(fields) if is_yaml else json.dumps(fields, ensure_ascii=False, indent=2) + "\n", "utf-8")


def write_folder(folder: Path, agent: Json, cases: Sequence[Json], schemas: Schemas) -> list[str]:
    """Bring a folder up to date with an agent and its written cases. Returns the keys that only the folder has."""
    fields = {name: agent[name] for name in ["name", *CONTENT_FIELDS, "layout"]}
    texts: dict[Path, str | None] = {folder / INSTRUCTIONS: _tidy(fields.pop("instructions")) + "\n"}
    texts |= _document_files(folder, fields.pop(KNOWLEDGE))
    before = _read_fields(folder / AGENT, schemas) if (folder / AGENT).exists() else {}
    fields |= {"settings": before["settings"]} if "settings" in before else {}
    if not _has_same_fields(before, fields):
        texts[folder / AGENT] = _header(schemas("agent")) + _yaml(fields)

    pulled = {test["key"]: test for test in (_as_test(case, schemas("tests")) for case in cases)}
    found = _read_tests(folder, schemas, agent)
    unpushed = [test["key"] for tests in found.values() for test in tests if test["key"] not in pulled]
    updated = {file: [pulled.pop(test["key"], test) for test in tests] for file, tests in found.items()}
    for test in pulled.values():
        updated.setdefault(folder / TESTS / ("scenarios.yaml" if "scenario" in test else "cases.yaml"), []).append(test)
    for file, tests in updated.items():
        old = [_as_test(test, schemas("tests")) for test in found.get(file, [])]
        if not same_json(old, [_as_test(test, schemas("tests")) for test in tests]):  # Rewriting drops its comments.
            texts[file] = _header(schemas("tests")) + _yaml(tests)

    _write_inside(folder, texts)
    return unpushed


def _write_inside(folder: Path, texts: dict[Path, str | None]) -> None:
    """None removes a file."""
    if outside := [file for file in texts if not file.resolve().is_relative_to(folder.resolve())]:
        raise BadFile.at(outside[0], "A link leads from here out of the folder, so nothing was written.")
    for file, text in texts.items():
        if text is None:
            file.unlink()
        elif not file.exists() or read_text(file) != text:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8")


def _document_files(folder: Path, documents: list[Json]) -> dict[Path, str | None]:
    """Documents are read in the order of their files' names. They keep those names where that gives the right order."""
    found = _read_documents(folder)
    homes = {document["title"]: file for file, document in found.items()}
    names = [slugify(document["title"])[:60] or "document" for document in documents]
    files = [
        homes.get(one["title"], folder / KNOWLEDGE / f"{name}.md") for one, name in zip(documents, names, strict=True)
    ]
    if files != sorted(set(files)) or len({file.name.lower() for file in files}) < len(files):
        files = [folder / KNOWLEDGE / f"{number:03}-{name}.md" for number, name in enumerate(names, 1)]
    removed: dict[Path, str | None] = {file: None for file in found if file not in files}
    return removed | dict(zip(files, map(_markdown, documents), strict=True))


def _has_same_fields(written: Json, pulled: Json) -> bool:
    """Whatever defaults each spells out."""

    def meaning(fields: Json) -> object:
        files = AgentFiles(Path(), fields)
        return files.looks, Content(instructions="").replacing(files.content).sha256

    try:
        return meaning(written) == meaning(pulled)
    except ValueError:
        return False


def _as_test(case: Json, schema: Json) -> Json:
    """A case with only the fields that a test has and that say something. One with no key goes by its id."""
    shapes = schema["$defs"]
    case = case | {"key": case.get("key") or case["id"]}
    test = {name: case[name] for name in ["key", "name", *shapes["TestInput"]["properties"]] if case.get(name)}
    if test.get("status") == "kept":
        del test["status"]
    if isinstance(scenario := test.get("scenario"), dict):
        rules = shapes["ScenarioFields"]["properties"]
        test["scenario"] = {
            key: one for key, one in scenario.items() if one and one != rules.get(key, {}).get("default")
        }
    if isinstance(results := test.get("toolResults"), list):
        test["toolResults"] = [_without_empty_arguments(result) for result in results]
    if isinstance(test.get("now"), str):
        test["now"] = _in_utc(test["now"])
    return test


def _without_empty_arguments(call: Any) -> Any:
    return (
        {key: one for key, one in call.items() if (key, one) != ("arguments", {})} if isinstance(call, dict) else call
    )


def _in_utc(time: str) -> str:
    try:
        return datetime.fromisoformat(time).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        return time


def _header(schema: Json) -> str:
    return f"# yaml-language-server: $schema={schema['$id']}\n"


class _BlockDumper(yaml.SafeDumper):
    """Writes a text of several lines line by line, which makes better diffs."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = '"' if re.search("[\x85\u2028\u2029]", data) else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def ignore_aliases(self, data: object) -> bool:
        return True


_BlockDumper.add_representer(str, _BlockDumper.represent_str)


def _yaml(values: object) -> str:
    return yaml.dump(values, Dumper=_BlockDumper, allow_unicode=True, sort_keys=False, width=120)
