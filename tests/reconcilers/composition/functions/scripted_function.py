"""A plug-in function that does what its input says."""

import os
import re
from pathlib import Path

from tests.support.programs import hang_in_a_program


def function(request):
    response = request.response()
    match request.input.get("do"):
        case "wait":
            hang_in_a_program(request.input["record"])
        case "spin":  # in C, and holding the interpreter's lock
            Path(request.input["record"]).write_text(str(os.getpid()))
            re.fullmatch("(a+)+", "a" * 64 + "b")
        case "exit":
            os._exit(3)
        case "raise":
            raise KeyError("size")
        case "unsendable":
            response.context["callback"] = lambda: None
        case _:
            print("a line that must not end up in the YAML")
            response.context["environment"] = sorted(os.environ)
    return response
