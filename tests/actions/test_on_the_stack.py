"""Pause and undo with every role running as a real process."""

import os
import signal

import psycopg
import redis

from tests.api.samples import bound_claim, outcomes
from tests.support import eventually


def test_a_bulk_pause_outlives_its_worker_and_redis_and_recovers_after_the_undo(stack):
    def progress(action):
        return stack.get(f"actions/{action['id']}/")["progress"]

    id = bound_claim(stack)["id"]
    claim, chosen = f"resources/{id}/", {"resources": [id], "tree": True}
    both = [("PostgreSQLInstance", "applied"), ("DatabaseInstance", "applied")]
    # The second target is held back while the worker dies: by the rate for 5 s, and then by a lock.
    with psycopg.connect(stack.environment("web")["DATABASE_URL"]) as locker:
        pause = stack.post("actions/", verb="pause", **chosen, reason="repair", rate=12)
        second = "SELECT FROM actions_actiontarget WHERE action_id = %s AND position = 1 FOR UPDATE"
        locker.execute(second, [pause["id"]])
        eventually(lambda: progress(pause)["finished"])
        os.kill(stack.pid("worker"), signal.SIGKILL)
        with redis.Redis.from_url(stack.environment("web")["REDIS_URL"]) as broker:
            broker.flushdb()
        left = progress(pause)["outcomes"]["pending"]
    assert (left, outcomes(stack, pause, timeout=60)) == (1, both)
    # Only what the mirror shows as paused when the undo starts can count as recovered.
    routes = [f"resources/{target['resource']}/" for target in pause["targets"]]
    eventually(lambda: [stack.get(route)["health"] for route in routes] == ["paused"] * 2)

    undo = stack.post(f"actions/{pause['id']}/undo/")
    assert outcomes(stack, undo) == both[::-1]
    eventually(lambda: progress(undo)["recoveries"]["recovered"] == 2)
    assert stack.get(claim)["tree_health"] == "healthy"
