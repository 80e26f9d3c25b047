"""The scorecard's options: flags override the config file, which overrides the defaults."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import durationpy
import pydantic
from pydantic.alias_generators import to_camel

from reconcilers.resource import parsing, schema


def _seconds(value: object) -> object:
    is_duration = isinstance(value, str) and not value.replace(".", "", 1).isdecimal()
    return durationpy.from_str(str(value)).total_seconds() if is_duration else value


Seconds = Annotated[float, pydantic.BeforeValidator(_seconds), pydantic.Field(gt=0, le=3600)]


class Options(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", alias_generator=to_camel)

    suites: list[str] = []
    checks: list[str] = []
    output: Literal["text", "json", "xunit"] = "text"
    timeout: Seconds = 10.0
    wait_time: Seconds = 60.0
    controllers: list[str] = []
    watches: Path | None = None


def load(file: Path | None, flags: Mapping[str, Any]) -> Options:
    """Raises `ReadError`. A flag that is None was not given."""
    given = {to_camel(n): flags[n] for n in Options.model_fields if flags.get(n) is not None}
    stored = _read(file) if file else {}
    if given.keys() & {"suites", "checks"}:  # the two make one selection
        given = {"suites": [], "checks": []} | given
    return _validated(stored | given)


def _read(file: Path) -> dict[str, Any]:
    with parsing.reading(str(file)), file.open("rb") as stream:
        text = parsing.decode(stream.read(parsing.LIMITS.size + 1))
        found = [value for _, value in parsing.documents(text) if value is not None] or [{}]
        if len(found) > 1 or not isinstance(found[0], dict):
            raise parsing.ReadError(0, "expected one mapping of options.")
        watches = _validated(found[0]).watches
    return dict(found[0]) | ({"watches": file.parent / watches} if watches else {})


def _validated(values: Mapping[str, Any]) -> Options:
    try:
        return Options.model_validate(values)
    except pydantic.ValidationError as error:
        raise parsing.ReadError(0, schema.explain(error)) from None
