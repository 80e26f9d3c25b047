import pytest

from reconcilers.operators.helm import values


def test_overrides_are_text_at_their_paths_over_the_spec():
    overrides = {"image.tag": "1", r"notes.a\.b": r"x\,y", "hosts[1].name": "b", "zones": "{a,b}"}
    assert values.merged({"image": {"tag": "0", "name": "shop"}}, values.nested(overrides)) == {
        "image": {"tag": "1", "name": "shop"},
        "notes": {"a.b": "x,y"},
        "hosts": [None, {"name": "b"}],
        "zones": ["a", "b"],
    }


@pytest.mark.parametrize("paths", [[""], ["a..b"], ["a[x]"], ["a[99999999]"], ["a", "a.b"]])
def test_a_bad_path_is_named(paths):
    with pytest.raises(ValueError, match=r"^'.*' (is not a path|has an index|conflicts)"):
        values.nested(dict.fromkeys(paths, "1"))
