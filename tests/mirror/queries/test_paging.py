"""Quick counts and pages equal those of a plain query, for every order and every kind of reader."""

import random
from collections import Counter

import pytest

from tests.mirror import scattered
from xplane_admin.access import visibility
from xplane_admin.access.models import Level
from xplane_admin.access.rights import GrantScope, Rights
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.queries import counting, ordering
from xplane_admin.mirror.queries.filters import ORDERINGS, ResourceFilter
from xplane_admin.mirror.queries.paging import IdsFirst

READERS = [
    Rights(tuple(GrantScope(Level.VIEWER, *place) for place in places))
    for places in ([("", "")], [("", "team-a")], [("east", ""), ("west", "team-b")])
]
FILTERS = [{}, {"role": "managed"}, {"tree_health": "healthy,failing"}, {"label": "!tier"}]
ORDERS = [
    *({"ordering": sign + name} for name in ORDERINGS for sign in ("", "-")),
    {"ordering": "cluster,-health,-created_at"},
    {"ordering": "name,-since"},
    {"ordering": "relevance", "q": "db"},
]


@pytest.fixture
def chance(db, monkeypatch):
    monkeypatch.setattr(ordering, "FEW", 12)
    chance = random.Random(3)
    scattered.create(chance, 70)
    return chance


def listed(reader, query):
    filters = ResourceFilter(query, visibility.resources(reader))
    assert filters.is_valid()
    return filters.qs.only("id")


def test_pages_by_number_and_by_position(chance):
    for number, order in enumerate(ORDERS):
        query = order | chance.choice(FILTERS)
        rows = listed(READERS[number % 3], query)
        expected, pages = list(rows), IdsFirst(rows, 16)
        assert pages.sorted
        assert pages.count == len(expected)
        assert [row for n in pages.page_range for row in pages.page(n)] == expected, query
        followed = list(pages.page(1))
        while pages.last:
            followed += pages.page_after(pages.last, 2)
        assert followed == expected, query


@pytest.mark.parametrize("few", [12, 100])
def test_a_page_that_comes_with_its_count_is_the_same_page(chance, monkeypatch, few):
    monkeypatch.setattr(ordering, "FEW", few)
    for place, order in enumerate(ORDERS):
        rows = listed(READERS[place % 3], order | {"label": "!tier"})
        expected = list(rows)
        number = chance.randint(1, (len(expected) + 4) // 5)
        pages, quick = IdsFirst(rows, 5), IdsFirst(rows, 5)
        pages.expect(number)
        assert pages.count == len(expected)
        assert list(pages.page(number)) == expected[number * 5 - 5 : number * 5], order
        assert list(quick.get_page_quickly(str(number))) == list(pages.page(number)), order
        assert quick.count == len(expected) or not quick.is_counted


@pytest.mark.parametrize("number", [99, 10**30])
def test_a_page_past_the_end_leaves_the_count_exact(chance, number):
    pages = IdsFirst(rows := listed(READERS[0], {"label": "!tier"}), 5)
    pages.expect(number)
    assert pages.count == len(rows)


def test_rest_reads_the_matches_of_a_filter_once(chance, django_assert_num_queries):
    pages = IdsFirst(listed(READERS[0], {"label": "!tier"}), 5)
    with django_assert_num_queries(2):  # the matches, and the page's rows
        pages.expect(2)
        assert len(pages.page(2)) == 5 < pages.count


def test_counts_include_what_a_team_sees_in_other_namespaces(chance):
    assert counting.parts(visibility.resources(READERS[1]))[1].exists()
    for reader in (*READERS, Rights(())):
        for query in ({}, {"namespace": "-,team-b"}, {"group": "a.org", "drifting": "true"}):
            rows = listed(reader, query)
            for columns in (("role", "health"), ("cluster", "kind"), ("owner_namespace",)):
                assert counting.tallied(rows, *columns) == Counter(rows.values_list(*columns))
            for column in ("kind", "namespace"):
                expected = sorted(set(rows.values_list(column, flat=True)) - {""})
                assert counting.distinct(rows, column, limit=9) == expected
                assert counting.distinct(rows, column, limit=1) == expected[:1]


def test_a_filter_that_the_tables_lack_is_counted_row_by_row(chance):
    for rows in (Resource.objects.filter(name="db"), Resource.objects.filter(cluster__error="")):
        assert counting.tallied(rows) is None
        assert counting.count(rows) == len(rows) > 0


def test_a_quick_page_claims_no_count_that_it_lacks(chance):
    rows = listed(READERS[0], {"label": "!tier"})
    expected = list(rows)
    first, last = IdsFirst(rows, 5), IdsFirst(rows, 5)
    assert list(first.get_page_quickly("2")) == expected[5:10]
    assert not first.is_counted
    assert first.count < len(expected)
    assert list(last.get_page_quickly("999"))[-1] == expected[-1]
    assert last.is_counted
    assert last.count == len(expected)
