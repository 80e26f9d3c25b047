"""Each promise of the keyed queue, on the real Redis."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reconcilers.resource.keys import Key
from reconcilers.runtime import inspection
from reconcilers.runtime.queue import (
    BACKGROUND,
    FOLLOW_UP,
    FOLLOW_UP_LAG,
    UNSETTLED,
    Add,
    Queue,
    QueueItem,
)
from tests.support import eventually

A, B, C = (QueueItem("c", Key("ns", name)) for name in "abc")
HOUR = 3600


def open_queue(redis, lease=60):
    queue = Queue(redis, lease=lease)
    queue.prepare(never_used=True)
    return queue


@pytest.fixture
def queue(redis):
    return open_queue(redis)


def add(queue, *items, term=1, **options):
    return queue.tick(term, ["c"], {item: Add(**options) for item in items})


def take(queue):
    return queue.take(["c"])


def take_all(queue):
    return [lease.item for lease in iter(lambda: take(queue), None)]


def test_adds_of_a_waiting_key_give_one_pass(queue):
    for _ in range(3):
        add(queue, A)
    queue.finish(take(queue))
    assert take(queue) is None


def test_only_the_next_pass_gets_the_version_at_which_an_object_was_new(queue):
    add(queue, A, new_version="7"), add(queue, A)
    first = take(queue)
    second = queue.finish(first, Add(), ["c"])
    assert (first.new_version, second.new_version) == ("7", "")


def test_a_key_added_during_its_pass_runs_once_more_afterwards(queue):
    add(queue, A)
    lease = take(queue)
    add(queue, A), add(queue, A)
    assert take(queue) is None
    queue.finish(lease, Add(HOUR))
    queue.finish(take(queue))
    assert take(queue) is None


def test_one_step_ends_a_reconcile_and_begins_the_next(queue):
    add(queue, A, B)
    second = queue.finish(take(queue), Add(), ["c"], failed=True)
    assert second.item == B
    assert queue.finish(second, None, []) is None
    queue.finish(second, Add())  # ignored, because the lease has ended
    again = take(queue)
    assert (again.item, again.failures, take(queue)) == (A, 1, None)


def test_due_keys_leave_by_priority_and_then_by_arrival(queue):
    add(queue, A, priority=BACKGROUND)
    add(queue, C), add(queue, B), add(queue, C)
    assert take_all(queue) == [C, B, A]


def test_what_a_listing_finds_unsettled_goes_before_polls_and_after_changes(queue):
    add(queue, A, priority=BACKGROUND), add(queue, B, priority=UNSETTLED), add(queue, C)
    assert take_all(queue) == [C, B, A]


def test_a_follow_up_lets_later_changes_go_first_but_only_so_many(queue):
    add(queue, A, priority=FOLLOW_UP), add(queue, B)
    others = {QueueItem("other", Key("ns", str(number))): Add() for number in range(FOLLOW_UP_LAG)}
    queue.tick(1, ["c", "other"], others), add(queue, C)
    assert take_all(queue) == [B, A, C]


@pytest.mark.parametrize(("older", "newer"), [(FOLLOW_UP, 0), (BACKGROUND, UNSETTLED)])
def test_the_longest_due_key_is_found_behind_one_that_passed_it(queue, redis, older, newer):
    add(queue, A, priority=older), add(queue, B, priority=newer)
    assert A in inspection.longest_due(redis, ["c"], 1)


def test_a_key_woken_during_its_pass_follows_up(queue):
    add(queue, A)
    lease = take(queue)
    add(queue, A), queue.finish(lease), add(queue, B)
    assert take_all(queue) == [B, A]


def test_merged_adds_keep_the_earliest_time_and_the_highest_priority(queue):
    add(queue, B, priority=BACKGROUND)
    add(queue, A, delay=HOUR)
    assert take(queue).item == B
    assert take(queue) is None

    add(queue, C, priority=BACKGROUND)
    add(queue, A, delay=0, priority=BACKGROUND)
    add(queue, A, delay=HOUR, priority=BACKGROUND)
    assert take_all(queue) == [A, C]


def test_a_delayed_key_comes_due(queue):
    add(queue, A, delay=0.05)
    assert eventually(lambda: take(queue)).item == A


def test_a_due_time_survives_a_new_listing(queue):
    add(queue, A, delay=HOUR)
    add(queue, A, B, unless_queued=True)
    assert take_all(queue) == [B]


def test_failures_are_counted_until_a_pass_works(queue):
    add(queue, A)
    counts = []
    for failed in (True, True, False, True):
        lease = take(queue)
        counts.append(lease.failures)
        queue.finish(lease, Add(), failed=failed)
    assert counts == [0, 1, 2, 0]


def test_an_expired_lease_goes_to_another_and_its_old_holder_is_ignored(redis):
    brief, queue = open_queue(redis, lease=0.05), open_queue(redis)
    add(queue, A)
    old = take(brief)
    new = eventually(lambda: take(queue))

    assert queue.heartbeat("w", 1, [old, new]) == {new.token}
    queue.finish(old, Add())
    assert take(queue) is None
    assert queue.heartbeat("w", 1, [new]) == {new.token}
    queue.finish(new)
    assert take(queue) is None


def test_keys_of_a_stopped_controller_are_dropped(queue, redis):
    add(queue, A)
    queue.tick(1, [], {})
    add(queue)
    assert take(queue) is None


def test_a_worker_takes_only_keys_of_the_controllers_that_it_names(queue):
    add(queue, A)
    assert queue.take(["other"]) is None
    assert take(queue).item == A


def test_wakes_match_due_keys_and_free_slots_and_are_repeated_if_lost(queue):
    assert add(queue, A, B, C).wakes == 0
    queue.heartbeat("w", 2, [])
    assert add(queue).wakes == 2
    assert eventually(lambda: add(queue).wakes) == 2

    queue.take(["c"], woken=True), queue.take(["c"], woken=True)
    assert add(queue).wakes == 0


def test_after_a_wipe_nothing_runs_for_a_lease_and_running_passes_keep_their_keys(redis):
    leader, worker = open_queue(redis, lease=1), Queue(redis, lease=60)
    add(leader, A)
    running = take(worker)
    redis.flushdb()

    assert add(leader, A, B).lost
    assert take(worker) is None
    assert worker.heartbeat("w", 1, [running]) == {running.token}
    assert eventually(lambda: take(worker)).item == B
    assert take(worker) is None
    assert not add(leader).lost
    worker.finish(running)
    assert take(worker).item == A


def test_an_older_snapshot_counts_as_a_loss(queue, redis):
    add(queue)
    snapshot = {key: redis.dump(key) for key in redis.scan_iter()}
    add(queue, A)
    redis.flushdb()
    for key, value in snapshot.items():
        redis.restore(key, 0, value)
    assert add(queue).lost


def test_a_deposed_leader_s_writes_are_refused(queue, redis):
    add(queue, term=1)
    add(Queue(redis), A, term=2)
    assert queue.tick(1, [], {B: Add()}).deposed
    assert take_all(queue) == [A]


@settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    st.lists(
        st.tuples(st.sampled_from(["add", "take", "finish"]), st.sampled_from([A, B, C])),
        min_size=15,
    )
)
def test_no_order_of_calls_doubles_or_loses_a_key(redis, steps):
    redis.flushdb()
    queue, wanted, running = open_queue(redis), set(), {}
    for action, item in steps:
        if action == "add":
            add(queue, item)
            wanted.add(item)
        elif action == "finish" and item in running:
            queue.finish(running.pop(item))
        elif action == "take":
            lease, free = take(queue), wanted - running.keys()
            assert lease.item in free if lease else not free
            if lease:
                wanted.remove(lease.item)
                running[lease.item] = lease


def test_a_steady_stream_of_changes_leaves_one_turn_in_five_to_polls(queue):
    polls = [QueueItem("polled", Key("ns", f"poll-{n}")) for n in range(50)]
    names = ["c", "polled"]
    queue.tick(1, names, dict.fromkeys(polls, Add(priority=BACKGROUND)))
    taken = []
    for n in range(20):
        queue.tick(1, names, {QueueItem("c", Key("ns", f"new-{n}")): Add()})
        taken.append(queue.take(names).item)
    assert [item for item in taken if item in polls] == polls[:4]


@pytest.mark.parametrize("reported", ["during", "after"])
@pytest.mark.parametrize(
    ("changes", "runs_again"),
    [(["own"], []), (["own", "other"], [A]), (["other", "own"], [A]), (["own", None], [A])],
)
def test_only_a_reconciles_own_writes_do_not_wake_it(queue, reported, changes, runs_again):
    add(queue, A)
    lease = take(queue)
    if reported == "after":
        queue.finish(lease, written=["own"])
    for version in changes:
        add(queue, A, versions=frozenset([version] if version else []))
    if reported == "during":
        assert take(queue) is None
        queue.finish(lease, written=["own"])
    assert take_all(queue) == runs_again


def test_one_keys_write_wakes_another(queue):
    add(queue, A)
    queue.finish(take(queue), written=["own"])
    add(queue, A, B, versions=frozenset(["own"]))
    assert take_all(queue) == [B]


def test_an_add_that_names_no_change_is_never_dropped_with_one_that_does():
    named = Add(versions=frozenset(["own"]))
    assert named.merge(Add()) == Add().merge(named) == Add()
