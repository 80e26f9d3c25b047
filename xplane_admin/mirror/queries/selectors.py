"""Kubernetes label selectors, as conditions on `Resource.labels`."""

import re

from django.db.models import BigIntegerField, Case, Func, Q, TextField, Value, When
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan, LessThan, Regex

_REQUIREMENT = re.compile(
    r"!\s*(?P<absent>[^\s!=<>(),]+)"
    r"|(?P<key>[^\s!=<>(),]+)"
    r"(?:\s*(?P<operator>==|=|!=|<|>)\s*(?P<value>\S*)"
    r"|\s+(?P<membership>in|notin)\s*\((?P<values>[^()]*)\))?"
)
_COMMA_OUTSIDE_A_SET = re.compile(r",(?![^()]*\))")
_NAME = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?")
_INTEGER = "^[0-9]{1,18}$"


class SelectorError(ValueError):
    """The text is not a label selector."""


def parse(selector: str) -> Q:
    """Turns a label selector into a filter. As in Kubernetes, `!=` and `notin` also match objects
    that lack the label."""
    if not selector.strip():
        return Q()
    return Q(*(_requirement(part.strip()) for part in _COMMA_OUTSIDE_A_SET.split(selector)))


def _requirement(text: str) -> Q:
    match = _REQUIREMENT.fullmatch(text)
    if not match:
        raise SelectorError(
            f"cannot read {text!r}: expected key, !key, key=value, key!=value,"
            " key in (a,b), key notin (a,b), key>1 or key<1"
        )
    if match["absent"]:
        return ~Q(labels__has_key=_key(match["absent"]))
    key, operator = _key(match["key"]), match["operator"] or match["membership"]
    if not operator:
        return Q(labels__has_key=key)
    if operator in ("<", ">"):
        return _comparison(key, operator, match["value"])
    values = match["values"].split(",") if match["membership"] else [match["value"]]
    any_of = Q(*(Q(labels__contains={key: _value(v.strip())}) for v in values), _connector=Q.OR)
    return ~any_of if operator in ("!=", "notin") else any_of


def _comparison(key: str, operator: str, bound: str) -> Q:
    if not re.fullmatch(_INTEGER, bound):
        raise SelectorError(f"{key}{operator} needs a whole number, not {bound!r}")
    text = Func("labels", Value(key), function="jsonb_extract_path_text", output_field=TextField())
    number = Case(When(Regex(text, _INTEGER), then=Cast(text, BigIntegerField())))
    return Q((LessThan if operator == "<" else GreaterThan)(number, int(bound)))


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
