"""A TCP proxy that injects network faults in front of a real server on loopback."""

import socket
import threading
import time
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

from xplane_admin.sandbox.ports import HOST


class Proxy:
    """`with Proxy(port) as proxy:` forwards `proxy.port` to `port` until a fault is asked for."""

    def __init__(self, target_port: int) -> None:
        self._target = (HOST, target_port)
        self._listener = socket.create_server((HOST, 0))
        self._listener.settimeout(0.1)
        self.port: int = self._listener.getsockname()[1]
        self.accepted = 0
        self._sockets: set[socket.socket] = set()
        self._lock = threading.Lock()
        self._flowing = threading.Event()
        self._flowing.set()
        self._rate: int | None = None
        self._is_cut = False
        self._is_closed = False
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    @classmethod
    def before(cls, url: str) -> Self:
        """A proxy for the port in `url`."""
        port = urlsplit(url).port
        if port is None:
            raise ValueError("the URL names no port")
        return cls(port)

    def url(self, url: str) -> str:
        """The same URL, through the proxy."""
        return url.replace(f"{HOST}:{self._target[1]}", f"{HOST}:{self.port}")

    def cut(self) -> None:
        """Closes every open connection, and each new connection as soon as it is accepted."""
        with self._lock:
            self._is_cut = True
            for connection in self._sockets:
                _shut(connection)
        self._flowing.set()

    def stall(self) -> None:
        """Keeps connections open and accepts new ones, but holds back every byte."""
        self._flowing.clear()

    def throttle(self, bytes_a_second: int) -> None:
        """Slows each direction of each connection, and splits what it carries into pieces."""
        if bytes_a_second < 1:
            raise ValueError("a throttle must let some bytes through: use stall()")
        self._rate = bytes_a_second

    def restore(self) -> None:
        self._rate = None
        self._is_cut = False
        self._flowing.set()

    def close(self) -> None:
        self._is_closed = True
        self.cut()
        self._acceptor.join()
        self._listener.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _accept(self) -> None:
        while not self._is_closed:
            with suppress(TimeoutError):
                client, _ = self._listener.accept()
                self.accepted += 1
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, suppress(OSError), socket.create_connection(self._target) as server:
            with self._lock:
                if self._is_cut:
                    return
                self._sockets |= {client, server}
            answers = threading.Thread(target=self._pump, args=[server, client], daemon=True)
            answers.start()
            self._pump(client, server)
            answers.join()
            with self._lock:
                self._sockets -= {client, server}

    def _pump(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                self._send(sink, data)
        self._flowing.wait()
        _shut(source)
        _shut(sink)

    def _send(self, sink: socket.socket, data: bytes) -> None:
        while data:
            size = len(data)
            if rate := self._rate:
                size = min(size, rate // 10 + 1)
                time.sleep(size / rate)
            self._flowing.wait()
            sink.sendall(data[:size])
            data = data[size:]


def _shut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
