import re
from html import unescape

from hypothesis import given, settings
from hypothesis import strategies as st

from raiz.common.templatetags.diffs import text_diff

texts = st.text("ab <>&\n\t", max_size=40)


def without(tag, html):
    return unescape(re.sub("</?(ins|del)>", "", re.sub(f"<{tag}>[^<]*</{tag}>", "", html)))


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_a_difference_holds_both_texts_whole_and_escaped(before, after):
    html = text_diff(before, after)
    assert (without("ins", html), without("del", html)) == (before, after)


def test_only_the_changed_words_are_marked():
    assert text_diff("a las 9 en punto", "a las 10 en punto") == "a las <del>9 </del><ins>10 </ins>en punto"
