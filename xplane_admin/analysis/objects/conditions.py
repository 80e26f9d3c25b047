"""An object's conditions, in one shape whatever its controller wrote."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields

MAX_CONDITIONS = 50
MAX_MESSAGE = 4000


@dataclass(frozen=True, slots=True)
class ObservedCondition:
    type: str
    status: str = "Unknown"
    reason: str = ""
    message: str = ""
    since: datetime | None = None
    generation: int = 0

    @property
    def true(self) -> bool:
        return self.status == "True"

    @property
    def false(self) -> bool:
        return self.status == "False"

    @property
    def words(self) -> str:
        return self.message or self.reason or f"{self.type} is {self.status}"

    def as_json(self) -> Object:
        return {
            "type": self.type,
            "status": self.status,
            "reason": self.reason,
            "message": self.message,
            "lastTransitionTime": self.since and self.since.isoformat().replace("+00:00", "Z"),
            **({"observedGeneration": self.generation} if self.generation else {}),
        }


class Conditions(dict[str, ObservedCondition]):
    """An object's conditions by type. A missing condition reads as Unknown."""

    def __missing__(self, type: str) -> ObservedCondition:
        return ObservedCondition(type)

    def without(self, is_dropped: Callable[[ObservedCondition], bool]) -> "Conditions":
        return Conditions({type: one for type, one in self.items() if not is_dropped(one)})


def read(obj: Object) -> Conditions:
    conditions = (_condition(entry) for entry in fields.conditions(obj)[:MAX_CONDITIONS])
    return Conditions({condition.type: condition for condition in conditions if condition.type})


def _condition(entry: Object) -> ObservedCondition:
    # Unquoted YAML turns True and False into booleans, which a loose schema lets through.
    status = str(entry.get("status"))
    since = fields.time(entry, "lastTransitionTime")
    return ObservedCondition(
        fields.shorten(fields.text(entry, "type"), 316),
        status if status in ("True", "False") else "Unknown",
        fields.shorten(fields.text(entry, "reason"), 1024),
        fields.shorten(fields.text(entry, "message"), MAX_MESSAGE),
        # RFC 3339 allows larger offsets than PostgreSQL does.
        since and since.astimezone(UTC),
        fields.number(entry, "observedGeneration"),
    )
