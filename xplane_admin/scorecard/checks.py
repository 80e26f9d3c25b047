"""What a check is, and what it reports."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Finding(NamedTuple):
    """Something that a check has found. With no `error` it is only advice, and the check passes."""

    error: str = ""
    suggestion: str = ""


class CheckError(Exception):
    """The check could not be carried out, so it has neither passed nor failed."""


class State(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"


@dataclass(frozen=True)
class Check(Generic[T]):
    """A static check is given the `Bundle`, and a live one the `Trial` of its samples."""

    name: str
    suite: str
    description: str
    run: Callable[[T], Iterable[Finding]]

    def result(self, subject: T) -> "Result":
        try:
            findings = list(self.run(subject))
        except CheckError as error:
            return Result(self.name, self.suite, State.ERROR, [str(error)])
        errors = list(dict.fromkeys(each.error for each in findings if each.error))
        suggestions = list(dict.fromkeys(each.suggestion for each in findings if each.suggestion))
        state = State.FAIL if errors else State.PASS
        return Result(self.name, self.suite, state, errors, suggestions)


@dataclass(frozen=True)
class Result:
    name: str
    suite: str
    state: State
    errors: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
