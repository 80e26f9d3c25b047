"""The reference provider's external system: a loopback server of networks that tests can script.

A provider posts `{verb, namespace, name, id, token, parameters}`, where `name` is the managed
resource's and `id` is its external name. The answer is `{id, resource, connection}` or `{error}`.
"""

import copy
import hashlib
import json
import select
import threading
from collections import Counter
from contextlib import suppress
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

VERBS = ("connect", "observe", "create", "update", "delete", "disconnect")

_BAD_TOKEN = "InvalidToken: the token is expired or unknown, request id {request}"


class Call(NamedTuple):
    verb: str
    namespace: str
    name: str
    id: str
    parameters: dict


class _Fault(NamedTuple):
    effect: str
    after: bool = False
    """The call takes effect first."""
    message: str = ""


class _CallError(Exception):
    """Becomes the error in the answer."""


class ExternalSystem:
    """In each method, `name` is the name of a managed resource, or a pattern such as `shop-*`."""

    token = "the-first-valid-token"

    def __init__(self):
        self.tokens = {self.token}
        self._networks = {}
        self._faults = {}
        self._calls = []
        self._hanging = []
        self._ids_given = Counter()
        self._calls_made = Counter()
        self._changed = threading.Condition()

    def start(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.1], daemon=True).start()
        return self

    def stop(self):
        self.clear()
        self._server.shutdown()
        self._server.server_close()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    def fail(self, name, verb, message="scripted failure", *, after=False):
        """Fails each such call. `{name}`, `{id}` and `{request}` in the message are filled in."""
        self._script(name, verb, _Fault("fail", after, message))

    def hang(self, name, verb, *, after=False):
        """Holds each such call until the fault is cleared, or drops it if its caller gives up."""
        self._script(name, verb, _Fault("hang", after))

    def slow(self, name, verb):
        """Leaves a network in the state `creating` or `deleting` until the fault is cleared."""
        assert verb in ("create", "delete")
        self._script(name, verb, _Fault("slow"))

    def clear(self, name=None, verb=None):
        """Ends the faults that were scripted with that name and verb, by default all."""
        with self._changed:
            for key in list(self._faults):
                if name in (None, key[0]) and verb in (None, key[1]):
                    del self._faults[key]
            self._finish_slow_work()
            self._changed.notify_all()

    def reset(self):
        """Forgets every fault, network and call."""
        with self._changed:
            self.clear()
            self._networks.clear()
            self._calls.clear()

    def hanging(self, name):
        with self._changed:
            return any(fnmatchcase(call.name, name) for call in self._hanging)

    def calls(self, name=None, verb=None):
        with self._changed:
            named = (call for call in self._calls if fnmatchcase(call.name, name or "*"))
            return [call for call in named if verb in (None, call.verb)]

    def resources(self):
        """Each network by its id. `owner` is the name of the managed resource that created it."""
        with self._changed:
            return {id: copy.deepcopy(network["fields"]) for id, network in self._networks.items()}

    def put(self, id=None, **fields):
        """Makes a network, as a person might outside the cluster, and returns its id."""
        with self._changed:
            id = id or self._new_id(fields.get("owner", ""))
            defaults = {"size": 1, "tier": "standard", "state": "available", "owner": ""}
            self._networks[id] = {"fields": defaults | fields, "revision": 0, "caller": ""}
            return id

    def drift(self, id, **fields):
        with self._changed:
            self._networks[id]["fields"].update(fields)

    def vanish(self, id):
        with self._changed:
            del self._networks[id]

    def _script(self, name, verb, fault):
        assert verb in VERBS
        with self._changed:
            self._faults[name, verb] = fault
            self._finish_slow_work()
            self._changed.notify_all()

    def _fault(self, name, verb):
        scripted = reversed(self._faults.items())
        matching = (f for (pattern, v), f in scripted if v == verb and fnmatchcase(name, pattern))
        return next(matching, _Fault("none"))

    def _finish_slow_work(self):
        for id, network in list(self._networks.items()):
            fields = network["fields"]
            verb = {"creating": "create", "deleting": "delete"}.get(fields["state"])
            if verb and network["caller"] and self._fault(network["caller"], verb).effect != "slow":
                fields["state"] = "available"
                if verb == "delete":
                    del self._networks[id]

    def _new_id(self, name):
        """An id that depends only on this name's history, so that two runs can be compared."""
        self._ids_given[name] += 1
        return f"net-{_hex(name, self._ids_given[name])}"

    def _answer(self, request, has_caller_left):
        call = Call(*(request[field] for field in Call._fields[:-1]), request["parameters"] or {})
        with self._changed:
            self._calls.append(call)
            self._calls_made[call.name] += 1
            number = _hex(call.name, -self._calls_made[call.name])
            try:
                if (
                    call.verb not in ("connect", "disconnect")
                    and request["token"] not in self.tokens
                ):
                    raise _CallError(_BAD_TOKEN)
                self._suffer_fault(call, has_caller_left, after=False)
                answer = self._carry_out(call)
                self._suffer_fault(call, has_caller_left, after=True)
            except _CallError as error:
                text = str(error).replace("{name}", call.name).replace("{id}", call.id)
                return {"error": text.replace("{request}", number)}
            return answer

    def _suffer_fault(self, call, has_caller_left, *, after):
        while (fault := self._fault(call.name, call.verb))[:2] == ("hang", after):
            self._hanging.append(call)
            self._changed.wait(0.02)
            self._hanging.remove(call)
            if has_caller_left():
                raise _CallError("the caller left")
        if fault[:2] == ("fail", after):
            raise _CallError(fault.message)

    def _carry_out(self, call):
        network = self._networks.get(call.id)
        match call.verb:
            case "observe" if network:
                fields, endpoint = copy.deepcopy(network["fields"]), f"{call.id}.example.org"
                return {"id": call.id, "resource": fields, "connection": {"endpoint": endpoint}}
            case "create" if network:
                raise _CallError("AlreadyExists: there is a network {id}")
            case "create":
                id = self.put(call.id, **call.parameters, owner=call.name, state="creating")
                self._networks[id]["caller"] = call.name
                self._finish_slow_work()
                return {"id": id, "connection": {"password": f"password-{_hex(id, 0)}"}}
            case "update" if network:
                network["fields"].update(call.parameters)
                network["revision"] += 1
                return {"connection": {"revision": str(network["revision"])}}
            case "update":
                raise _CallError("NotFound: there is no network {id}")
            case "delete" if network:
                network["fields"]["state"], network["caller"] = "deleting", call.name
                self._finish_slow_work()
        return {}


def _hex(name, number):
    return hashlib.sha256(f"{name}#{number}".encode()).hexdigest()[:16]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # providers time out, and tests kill them
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(request := self.rfile.read(length)) < length:
            raise ConnectionAbortedError
        body = json.dumps(self.server.answer(json.loads(request), self._has_caller_left)).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _has_caller_left(self):
        """A caller that waits for an answer sends nothing, so only its hang-up can be read."""
        waiting = select.poll()
        waiting.register(self.connection, select.POLLIN)
        return bool(waiting.poll(0))

    def log_message(self, *_):
        pass
