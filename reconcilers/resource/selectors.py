"""Kubernetes label selectors."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

INTEGER = "^[0-9]{1,18}$"

_REQUIREMENT = re.compile(
    r"!\s*(?P<absent>[^\s!=<>(),]+)"
    r"|(?P<key>[^\s!=<>(),]+)"
    r"(?:\s*(?P<operator>==|=|!=|<|>)\s*(?P<value>\S*)"
    r"|\s+(?P<membership>in|notin)\s*\((?P<values>[^()]*)\))?"
)
_COMMA_OUTSIDE_A_SET = re.compile(r",(?![^()]*\))")
_NAME = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?")


class SelectorError(ValueError):
    """The text is not a label selector."""


class Requirement(NamedTuple):
    key: str
    operator: Literal["exists", "in", "<", ">"]
    values: tuple[str, ...] = ()
    negated: bool = False
    """As in Kubernetes, a negated requirement also matches objects that lack the label."""

    def allows(self, value: str | None) -> bool:
        """Whether the label may have this value. None stands for no such label."""
        if value is None or self.operator == "exists":
            return (value is not None) != self.negated
        if self.operator == "in":
            return (value in self.values) != self.negated
        if not re.fullmatch(INTEGER, value):
            return False
        bound = int(self.values[0])
        return int(value) < bound if self.operator == "<" else int(value) > bound


@dataclass(frozen=True)
class Selector:
    text: str
    requirements: tuple[Requirement, ...]

    @classmethod
    def of(cls, selector: str | Mapping[str, str]) -> Self:
        """Reads a selector, or the labels that an object must have. Raises `SelectorError`."""
        if not isinstance(selector, str):
            selector = ",".join(f"{key}={value}" for key, value in selector.items())
        parts = _COMMA_OUTSIDE_A_SET.split(selector) if selector.strip() else []
        return cls(selector.strip(), tuple(_requirement(part.strip()) for part in parts))

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(each.allows(labels.get(each.key)) for each in self.requirements)

    def excludes(self, other: "Selector") -> bool:
        """Whether it is certain that no object matches both."""
        both = self.requirements + other.requirements
        for one in both:
            if one.operator == "in" and not one.negated:
                possible: tuple[str | None, ...] = one.values
            elif one.operator == "exists" and one.negated:
                possible = (None,)
            else:
                continue
            same_key = [each for each in both if each.key == one.key]
            if not any(all(each.allows(value) for each in same_key) for value in possible):
                return True
        return False


def _requirement(text: str) -> Requirement:
    match = _REQUIREMENT.fullmatch(text)
    if not match:
        raise SelectorError(
            f"cannot read {text!r}: expected key, !key, key=value, key!=value,"
            " key in (a,b), key notin (a,b), key>1 or key<1"
        )
    if match["absent"]:
        return Requirement(_key(match["absent"]), "exists", negated=True)
    key, operator = _key(match["key"]), match["operator"] or match["membership"]
    if not operator:
        return Requirement(key, "exists")
    if operator in ("<", ">"):
        if not re.fullmatch(INTEGER, match["value"]):
            raise SelectorError(f"{key}{operator} needs a whole number, not {match['value']!r}")
        return Requirement(key, "<" if operator == "<" else ">", (match["value"],))
    listed = match["values"].split(",") if match["membership"] else [match["value"]]
    values = tuple(_value(value.strip()) for value in listed)
    return Requirement(key, "in", values, negated=operator in ("!=", "notin"))


def _key(key: str) -> str:
    prefix, slash, name = key.rpartition("/")
    is_domain = len(prefix) <= 253 and all(map(_DNS_LABEL.fullmatch, prefix.split(".")))
    if not _NAME.fullmatch(name) or (slash and not is_domain):
        raise SelectorError(f"{key!r} is not a valid label key")
    return key


def _value(value: str) -> str:
    if value and not _NAME.fullmatch(value):
        raise SelectorError(f"{value!r} is not a valid label value")
    return value
