import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raiz.web.templatetags.diffs import text_diff

texts = st.text("ab <>&\n\t", max_size=40)


def without(tag, html):
    return unescape(re.sub("</?(ins|del|details)>", "", re.sub(rf"<({tag}|summary)>[^<]*</\1>", "", html)))


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_a_difference_holds_both_texts_whole_and_escaped(before, after):
    html = text_diff(before, after)
    assert (without("ins", html), without("del", html)) == (before, after)


def test_only_the_changed_words_are_marked():
    assert text_diff("a las 9 en punto", "a las 10 en punto") == "a las <del>9 </del><ins>10 </ins>en punto"


@pytest.mark.parametrize("rest", ["", "\nSaluda."])
def test_adding_to_a_line_or_cutting_it_short_leaves_its_last_word_unmarked(rest):
    short, long = f"Sé breve.{rest}", f"Sé breve. Y tutea.{rest}"
    assert text_diff(short, long) == f"Sé breve.<ins> Y tutea.</ins>{rest}"
    assert text_diff(long, short) == f"Sé breve.<del> Y tutea.</del>{rest}"


def test_lines_far_from_a_change_are_folded_and_stay_whole():
    far = "<b>\n" * 10
    before, after = f"{far}antes\n{far}", f"{far}después\n{far}"
    html = text_diff(before, after)
    assert (without("ins", html), without("del", html)) == (before, after)
    assert (
        re.sub("(?s)<details>.*?</details>", "…", html)
        == "…&lt;b&gt;\n<del>antes</del><ins>después</ins>\n&lt;b&gt;\n…"
    )
