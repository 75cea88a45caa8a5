from django.template import engines
from django_cotton.compiler_regex import CottonCompiler

from raiz.agents.outline import differences
from raiz.runtime.content import Content

FLOW = {
    "start": "a",
    "nodes": [{"id": "a", "label": "Saludo", "instructions": "Saluda"}, {"id": "z", "type": "end", "label": "Fin"}],
    "edges": [{"from": "a", "to": "z", "condition": "se despide"}],
}
BEFORE = Content(instructions="Eres amable", flow=FLOW, skills=[{"name": "uno"}, {"name": "dos"}])


def summary(**fields):
    return [(one.change, one.part.title) for one in differences(BEFORE, BEFORE.replacing(fields))]


def drawn(source, **context):
    return engines.all()[0].from_string(CottonCompiler().process(source)).render(context)


def test_equal_contents_have_no_difference():
    assert summary() == []


def test_parts_are_added_removed_and_changed():
    skills = [{"name": "uno", "instructions": "Nuevo"}, {"name": "tres"}]
    assert summary(skills=skills) == [("changed", "uno"), ("added", "tres"), ("removed", "dos")]


def test_a_second_connection_between_the_same_nodes_is_an_addition():
    edges = [*FLOW["edges"], {"from": "a", "to": "z", "condition": "se enoja"}]
    assert summary(flow=FLOW | {"edges": edges}) == [("added", "Saludo → Fin")]


def test_a_change_of_order_alone_is_still_a_difference():
    assert len(summary(skills=[{"name": "dos"}, {"name": "uno"}])) == 1


def test_markup_in_content_stays_text():
    after = BEFORE.replacing({"instructions": "<b>hola</b>", "knowledge": [{"title": "<b>x</b>", "text": "y"}]})
    for source in ('<c-content-diff :before="a" :after="b" />', '<c-content-view :content="b" />'):
        html = drawn(source, a=BEFORE, b=after)
        assert "&lt;b&gt;hola" in html
        assert "<b>" not in html
