"""A TCP proxy that injects network faults in front of a real server on loopback."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

HOST = "127.0.0.1"


class Proxy:
    """`with Proxy(port) as proxy:` forwards `proxy.port` to `port` until a fault is asked for."""

    def __init__(self, target_port):
        self._target = (HOST, target_port)
        self._listener = socket.create_server((HOST, 0))
        self._listener.settimeout(0.1)
        self.port = self._listener.getsockname()[1]
        self.accepted = 0
        self._sockets = set()
        self._lock = threading.Lock()
        self._flowing = threading.Event()
        self._flowing.set()
        self._is_cut = False
        self._is_closed = False
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    @classmethod
    def before(cls, url):
        return cls(urlsplit(url).port)

    def url(self, url):
        """The same URL, through the proxy."""
        return url.replace(f"{HOST}:{self._target[1]}", f"{HOST}:{self.port}")

    def cut(self):
        """Ends every connection, and each new one at once."""
        with self._lock:
            self._is_cut = True
            for connection in self._sockets:
                _shut(connection)
        self._flowing.set()

    def stall(self):
        """Keeps connections open and accepts new ones, but holds back every byte."""
        self._flowing.clear()

    def restore(self):
        self._is_cut = False
        self._flowing.set()

    def close(self):
        self._is_closed = True
        self.cut()
        self._acceptor.join()
        self._listener.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def _accept(self):
        while not self._is_closed:
            with suppress(TimeoutError):
                client, _ = self._listener.accept()
                self.accepted += 1
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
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

    def _pump(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                self._flowing.wait()
                sink.sendall(data)
        self._flowing.wait()
        _shut(source)
        _shut(sink)


def _shut(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
