import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reconcilers.resource.paths import FieldPath, FieldPathError, MissingFieldError

parse = FieldPath.parse


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        ("a", ("a",)),
        ('a.b[0]["c.d"]', ("a", "b", 0, "c.d")),
        ("metadata.labels[a.b/c].x", ("metadata", "labels", "a.b/c", "x")),
        ("data['.dockerconfigjson']", ("data", ".dockerconfigjson")),
        ("[1][2]", (1, 2)),
        ("a[*].b", ("a", ..., "b")),
        ('a["*"]["0"].1[-1]', ("a", "*", "0", "1", "-1")),
    ],
)
def test_syntax(text, segments):
    assert parse(text).segments == segments


@pytest.mark.parametrize(
    "text", ["", ".a", "a.", "a..b", "a[]", 'a[""]', "a[0", "a]", "a.[0]", "a[0]b", 'a["b]']
)
def test_a_malformed_path_is_refused(text):
    with pytest.raises(FieldPathError, match="is not a field path: see character"):
        parse(text)


def test_null_is_a_value_and_absence_is_not():
    obj = {"a": [{"b": None}]}
    assert parse("a[0].b").get(obj) is None
    for text, absent in [("a[1].b", "a[1]"), ("x.y", "x"), ("a[0].b.c", "a[0].b.c")]:
        with pytest.raises(MissingFieldError) as raised:
            parse(text).get(obj)
        assert str(raised.value) == f"there is no {absent}"
        assert parse(text).get(obj, "fallback") == "fallback"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text[0]", "text is not a list"),
        ("list.a", "list is not a map"),
        ("text[*]", "text is not a list or a map"),
        ("list[*]", "cannot write list[*]: [*] matches nothing"),
        ("new.list[1025]", "cannot write new.list[1025]: an index can be at most 1024"),
        ("a" + ".a" * 100, "a field path can have at most 100 parts"),
    ],
)
def test_a_write_that_does_not_fit_says_why_and_changes_nothing(text, message):
    obj = {"text": "hidden", "list": []}
    with pytest.raises(FieldPathError) as raised:
        parse(text).set(obj, 1)
    assert str(raised.value) == message
    assert obj == {"text": "hidden", "list": []}


def test_writing_makes_parents():
    obj = {"a": None}
    parse("a.b[2].c").set(obj, 1)
    assert obj == {"a": {"b": [None, None, {"c": 1}]}}


def test_a_wildcard_gives_each_existing_element_its_own_copy():
    obj = {"rules": [{"to": {"x": {}, "y": {}}}, {}]}
    parse("rules[*].to[*].ports").set(obj, [80])
    obj["rules"][0]["to"]["x"]["ports"].append(443)
    assert obj == {"rules": [{"to": {"x": {"ports": [80, 443]}, "y": {"ports": [80]}}}, {}]}
    with pytest.raises(FieldPathError, match="more than one field"):
        parse("rules[*]").get(obj)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.integers(0, 3) | st.text('a0.[]*/" ', min_size=1), max_size=5))
def test_a_path_survives_printing_and_reads_what_it_wrote(segments):
    path, obj = FieldPath(("root", *segments)), {}
    assert parse(str(path)) == path
    path.set(obj, "value")
    assert path.get(obj) == "value"
