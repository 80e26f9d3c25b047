"""Kubernetes label selectors, as conditions on `Resource.labels`."""

from django.db.models import BigIntegerField, Case, Func, Q, TextField, Value, When
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan, LessThan, Regex

from reconcilers.resource.selectors import INTEGER, Requirement, Selector
from reconcilers.resource.selectors import SelectorError as SelectorError


def parse(selector: str) -> Q:
    """Turns a label selector into a filter. Raises `SelectorError`."""
    requirements = Selector.of(selector).requirements
    return Q(*(~_filter(each) if each.negated else _filter(each) for each in requirements))


def _filter(requirement: Requirement) -> Q:
    key, operator, values, _ = requirement
    if operator == "exists":
        return Q(labels__has_key=key)
    if operator == "in":
        return Q(*(Q(labels__contains={key: value}) for value in values), _connector=Q.OR)
    text = Func("labels", Value(key), function="jsonb_extract_path_text", output_field=TextField())
    number = Case(When(Regex(text, INTEGER), then=Cast(text, BigIntegerField())))
    return Q((LessThan if operator == "<" else GreaterThan)(number, int(values[0])))
