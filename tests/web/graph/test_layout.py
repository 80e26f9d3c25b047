import itertools
import shlex
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest
import yaml
from django.utils.html import strip_tags

from xplane_admin.mirror.models import Resource, ResourceKind
from xplane_admin.web.common import manifest
from xplane_admin.web.graph import label_placement, layout
from xplane_admin.web.templatetags.console import ago


def tree(size):
    return tuple(layout.Arrow(child // 7, child) for child in range(1, size))


def text_of(html):
    return unescape(strip_tags(html))


def test_three_hundred_boxes_fit_the_picture_and_do_not_overlap():
    placed = layout.lay_out(300, tree(300))

    assert len(placed.routes) == 299
    for box in placed.boxes.values():
        assert 0 <= box.x <= placed.width - layout.BOX_WIDTH
        assert 0 <= box.y <= placed.height - layout.BOX_HEIGHT
    for a, b in itertools.combinations(placed.boxes.values(), 2):
        assert abs(a.x - b.x) >= layout.BOX_WIDTH or abs(a.y - b.y) >= layout.BOX_HEIGHT


def test_each_route_ends_at_its_own_target_even_with_cycles_and_twins():
    pairs = [(2, 0), (0, 1), (0, 1), (1, 2), (2, 2), (1, 3)]
    placed = layout.lay_out(4, tuple(layout.Arrow(*pair) for pair in pairs))

    for (_, target), route in zip(pairs, placed.routes.values(), strict=True):
        x, y = map(int, route.path.rpartition("L")[2].split(","))
        box = placed.boxes[target]
        assert -2 <= x - box.x <= layout.BOX_WIDTH + 2
        assert -2 <= y - box.y <= layout.BOX_HEIGHT + 2


def test_only_captions_that_would_overlap_are_moved():
    asked = [(100, 50), (110, 46), (90, 52), (300, 50), (100, 20)]

    placed = label_placement.place((layout.Point(*at), "composition") for at in asked)

    assert placed == [(100, 50), (110, 63), (90, 76), (300, 50), (100, 20)]


def test_layouts_made_on_many_threads_match_those_made_on_one():
    def uncached(size):
        return layout.lay_out.__wrapped__(size, tree(size))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(uncached, range(1, 33))) == [uncached(size) for size in range(1, 33)]


def test_yaml_is_in_the_order_of_kubectl_with_block_text():
    body = {"status": {}, "spec": {"b": "x\ny\n", "a": "é"}, "kind": "K", "apiVersion": "v1"}

    assert text_of(manifest.highlighted(body)) == (
        "apiVersion: v1\nkind: K\nspec:\n  a: é\n  b: |\n    x\n    y\nstatus: {}\n"
    )


@pytest.mark.parametrize("padding", [0, manifest.HIGHLIGHT_LIMIT])
def test_the_yaml_on_the_page_reads_back_as_the_object(padding):
    odd = ["<script>&amp;", "no", "15", "a\r\nb", " a\n\tb \n", "\x1b[0m", "{a: [", "", None, 1.5]
    body = {"<b>": odd, "padding": "x" * padding}

    html = manifest.highlighted(body)

    assert "<script>" not in html
    assert yaml.safe_load(text_of(html)) == body


def test_the_kubectl_command_keeps_odd_names_as_single_arguments():
    kind = ResourceKind(group="example.org", plural="policies")
    row = Resource(resource_kind=kind, cluster_id="my $(cluster)", namespace="a", name="b;c")

    assert manifest.kubectl(row).endswith("'my $(cluster)'")
    assert shlex.split(manifest.kubectl(row))[2:5] == ["policies.example.org/b;c", "-n", "a"]


@pytest.mark.parametrize("value", [None, "", "<b>soon", 5, "0001-01-01T00:00:00+09:00"])
def test_what_is_not_a_time_shows_as_nothing(value):
    assert ago(value) == ""
