"""Lets requests that ask the same at once share one answer.

A caller gets only a result whose work began after the call, so the result is as fresh as one that
the caller had worked out alone. Nothing is kept once no caller waits.
"""

import itertools
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from django.db import connection

_Result = TypeVar("_Result")


@dataclass
class _Work:
    lock: threading.Lock = field(default_factory=threading.Lock)
    began: int = -1
    result: Any = None


_lock = threading.Lock()
_clock = itertools.count()
_under_way: WeakValueDictionary[Hashable, _Work] = WeakValueDictionary()


def read(question: Hashable, work: Callable[[], _Result]) -> _Result:
    """Returns `work()`. Those who ask while it runs wait, and then one of them runs it for all.

    `question` must tell apart all that `work` depends on, above all who is asking. Requests share
    the result, so nobody may change it.
    """
    # A transaction sees its own writes, and may hold a lock that another's work waits for.
    if connection.in_atomic_block:
        return work()
    with _lock:
        shared, asked = _under_way.setdefault(question, _Work()), next(_clock)
    with shared.lock:
        if shared.began < asked:
            began = next(_clock)
            shared.result, shared.began = work(), began
        result: _Result = shared.result
        return result
