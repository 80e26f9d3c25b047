"""Carries the bytes of a WebSocket between a program and the cluster."""

import selectors
import socket
import ssl
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

CHUNK = 1 << 16
CHECK_EVERY = 0.2
_NOT_READY = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


def relay(response: Any, is_over: Callable[[], bool], program: socket.socket) -> None:
    """Copies both ways until a side hangs up or `is_over`. `response` is urllib3's for a 101.

    One thread does it all, because two must not use one TLS connection at once.
    """
    with closing(response):
        cluster = response.connection.sock
        peers = {program: cluster, cluster: program}
        unsent = dict.fromkeys(peers, b"")
        for each in peers:
            each.settimeout(0)
        with suppress(*_NOT_READY):  # what http.client has read along with the headers
            unsent[program] = response._original_response.fp.read1(CHUNK)
        while not is_over():
            has_moved = False
            for source, sink in peers.items():
                with suppress(*_NOT_READY):
                    unsent[sink] = unsent[sink] or source.recv(CHUNK)
                    if not unsent[sink]:
                        return
                    unsent[sink] = unsent[sink][sink.send(unsent[sink]) :]
                    has_moved = True
            if not has_moved:
                _wait(peers, unsent)


def _wait(peers: dict[socket.socket, socket.socket], unsent: dict[socket.socket, bytes]) -> None:
    with selectors.DefaultSelector() as selector:
        for each, peer in peers.items():
            events = selectors.EVENT_WRITE if unsent[each] else 0
            if events := events | (0 if unsent[peer] else selectors.EVENT_READ):
                selector.register(each, events)
        selector.select(CHECK_EVERY)
