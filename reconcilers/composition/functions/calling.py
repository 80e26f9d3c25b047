"""Calling a function in this process, so that whatever goes wrong is a `FunctionError`."""

import traceback

import orjson
import pydantic

from reconcilers.composition.rendering.messages import (
    Function,
    FunctionError,
    Request,
    Resource,
    Response,
)
from reconcilers.resource.paths import FieldPath, FieldPathError

_PROBLEMS = {"model_type": "Input should be a map", "extra_forbidden": "this is not a known field"}


class CrashError(FunctionError):
    """The function raised an exception that was not meant for users."""

    where = ""
    """The file and line. Only this may be logged: the text may quote a credential."""


def call(function: Function, request: Request) -> Response:
    try:
        return _checked(function(request))
    except (FunctionError, FieldPathError):
        raise
    except pydantic.ValidationError as error:
        raise FunctionError(first_problem(error, "input")) from None
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        crash = CrashError(f"the function raised {type(error).__name__}: {error}")
        crash.where = f"{frame.filename}:{frame.lineno}"
        raise crash from None


def first_problem(error: pydantic.ValidationError, root: str) -> str:
    first = error.errors()[0]
    message = _PROBLEMS.get(first["type"], first["msg"])
    return f"{FieldPath((root, *first['loc']))}: {message}"


def _checked(response: object) -> Response:
    if not isinstance(response, Response):
        raise FunctionError(f"the function returned {type(response).__name__}, not a Response")
    made = [response.desired.composite, *response.desired.resources.values()]
    if not all(isinstance(it, Resource) and isinstance(it.object, dict) for it in made):
        raise FunctionError("the function made something that is not a Resource around a dict")
    try:
        orjson.dumps([it.object for it in made], option=orjson.OPT_PASSTHROUGH_DATETIME)
    except TypeError as error:
        raise FunctionError(f"the function made an object that is not JSON: {error}") from None
    if not all(isinstance(value, bytes) for it in made for value in it.connection.values()):
        raise FunctionError("the function made a connection detail that is not bytes")
    return response
