import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evals.suites.schemas import schema_of
from raiz.common.json import UNSTORABLE
from raiz.remote.agent_files import _yaml
from raiz.remote.parsing import MAX_BYTES, BadFile, read_values

TYPED = ["123", "no", "Yes", "true", "9:00", "2027-03-05", "0123", "+573001234567", "1.50", "1e3", "0x1F", ".inf", "="]


@pytest.fixture
def read(tmp_path):
    def read(text, *guides, name="a.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_values(tmp_path / name, *guides)

    return read


@pytest.mark.parametrize("typed", TYPED)
def test_a_field_that_takes_text_gets_what_was_typed(read, typed):
    text = f"- key: {typed}\n  name: {typed}\n  scenario: {{facts: [{typed}]}}\n  checks:\n  - says: {typed}\n"
    expected = {"key": typed, "name": typed, "scenario": {"facts": [typed]}, "checks": [{"says": typed}]}
    assert read(text, schema_of("tests")) == [expected]


def test_a_value_of_no_known_type_is_text_unless_json_spells_it_so(read):
    assert read("[no, 9:00, 2027-03-05, 0123, 65.000, 1_000, 12, -1.5, True, null, '7']") == [
        *("no", "9:00", "2027-03-05", "0123", "65.000", "1_000"),
        *(12, -1.5, True, None, "7"),
    ]


def test_flags_and_arguments_follow_their_schemas(read):
    tools = {"buscar": {"properties": {"documento": {"type": "string"}, "dias": {"type": "integer"}}}}
    text = "- checks: [handsOver: no, calls: {arguments: {documento: 79, dias: 3}, name: buscar}]"
    call = {"name": "buscar", "arguments": {"documento": "79", "dias": 3}}
    assert read(text, schema_of("tests"), tools) == [{"checks": [{"handsOver": False}, {"calls": call}]}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_windows_files_read_the_same(read, encoding):
    assert read("a: |\r\n  ¿Mañana?\r\n  Sí, también\r\n".encode(encoding)) == {"a": "¿Mañana?\nSí, también\n"}


def test_aliases_and_merges_are_filled_in(read):
    assert read("- &a {x: 1, y: 2}\n- {<<: *a, y: 3} # Like the first.") == [{"x": 1, "y": 2}, {"x": 1, "y": 3}]


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))
MISTAKES = {
    "line 2: .*`says` is given twice": "says: a\nsays: b",
    "line 1: .*# begins a comment": "dirección: calle 142 # 17-63",
    "line 1: .*needs quotes": "text: Hola: buenas",
    "tags are not read": "a: !!python/name:os.getcwd",
    "begins with \\* in quotes": "a: &a [*a]",
    "aliases stand for more than": LAUGHS,
    "line 1: .*nests deeper": "[" * 100 + "]" * 100,
    "nest": "[" * 100_000,
    "nests deeper": CHAIN,
    "begins with {": "url: {{secret.URL}}",
    "single document": "a: 1\n---\nb: 2",
    "NUL": 'a: "\\0"',
    "larger than 10 MB": "#" * (MAX_BYTES + 1),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_names_its_cause(read, cause):
    with pytest.raises(BadFile, match=f"a.yaml.*{cause}"):
        read(MISTAKES[cause])


@pytest.mark.parametrize(("text", "cause"), [('{"a": 1, "a": 2}', "given twice"), ("[NaN]", "not finite")])
def test_json_is_as_strict(read, text, cause):
    with pytest.raises(BadFile, match=cause):
        read(text, name="a.json")


texts = st.sampled_from([*TYPED, "<<", "a # 1", "a\n\n", " a\r\n"]) | st.text().map(
    lambda text: UNSTORABLE.sub("", text)
)
values = st.recursive(
    texts | st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(values)
def test_what_is_written_reads_back_the_same(read, value):
    assert repr(read(_yaml({"a": value}))) == repr({"a": value})
