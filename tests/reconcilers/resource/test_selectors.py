"""Label selectors, matched in memory."""

import pytest

from reconcilers.resource.selectors import Selector


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("", True),
        ("tier=web, size>2", True),
        ("tier in (db, web),!frozen", True),
        ("zone!=a,zone notin (b)", True),
        ("tier notin (web)", False),
        ("zone", False),
        ("!tier", False),
        ("size<3", False),
        ("tier>1", False),
    ],
)
def test_matching(text, matches):
    assert Selector.of(text).matches({"tier": "web", "size": "3"}) is matches


@pytest.mark.parametrize(
    ("one", "other", "apart"),
    [
        ({"a": "1"}, {"a": "2"}, True),
        ("a in (1,2)", "a notin (1,2)", True),
        ("a", "!a", True),
        ("a in (1,2)", "a!=1", False),
        ("a=1", "b=2", False),
        ("a!=1", "!a", False),
    ],
)
def test_which_selectors_share_no_object(one, other, apart):
    assert Selector.of(one).excludes(Selector.of(other)) is apart
