"""What every request body has in common."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers


class StrictSerializer(serializers.Serializer[Any]):
    # To ignore a misspelt field would be to do something other than what was asked.
    def to_internal_value(self, data: Any) -> Any:
        given = data if isinstance(data, Mapping) else ()
        if unknown := [name for name in given if name not in self.fields]:
            message = f"Unknown field. These are known: {', '.join(self.fields)}."
            raise serializers.ValidationError({name[:100]: [message] for name in unknown[:10]})
        return super().to_internal_value(data)
