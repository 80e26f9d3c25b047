"""What every request body has in common."""

from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from rest_framework import serializers

_JSON_TYPES = (
    (serializers.CharField | serializers.UUIDField, str, "a string"),
    (serializers.BooleanField, bool, "true or false"),
    (serializers.IntegerField, int, "a whole number"),
)


class StrictSerializer(serializers.Serializer[Any]):
    """Give it the context `{"query": True}` for values that can only have been sent as text."""

    # Unknown fields are refused: ignoring a misspelt one would do what the caller did not ask.
    def to_internal_value(self, data: Any) -> Any:
        given = data if isinstance(data, Mapping) else {}
        if unknown := [name for name in given if name not in self.fields]:
            message = f"Unknown field. These are known: {', '.join(self.fields) or 'none'}."
            raise serializers.ValidationError({name[:100]: [message] for name in unknown[:10]})
        if not isinstance(data, QueryDict) and not self.context.get("query"):
            self._check_types(given)
        return super().to_internal_value(data)

    def _check_types(self, given: Mapping[str, Any]) -> None:
        if wrong := {
            name: [f"Must be {words}."]
            for name, value in given.items()
            for field, expected, words in _JSON_TYPES
            if isinstance(self.fields[name], field) and type(value) not in (expected, type(None))
        }:
            raise serializers.ValidationError(wrong)
