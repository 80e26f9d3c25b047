"""Counts the objects that a watch sees, so that gauges cost no request."""

from collections.abc import Callable, Mapping

from reconcilers.resource.keys import Key, Object


class ObjectGauges:
    """Counts the objects that match each named test. `counts` may be called from any thread."""

    def __init__(self, tests: Mapping[str, Callable[[Object], bool]]) -> None:
        self._tests = tests
        self._matching: dict[str, set[Key]] = {name: set() for name in tests}

    def see(self, obj: Object, *, gone: bool) -> None:
        for name, test in self._tests.items():
            matching = self._matching[name]
            (matching.add if not gone and test(obj) else matching.discard)(Key.of(obj))

    def counts(self) -> dict[str, int]:
        return {name: len(keys) for name, keys in self._matching.items()}
