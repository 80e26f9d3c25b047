"""The check of a bundle's samples that needs no cluster."""

from collections.abc import Iterator

from xplane_admin.bundle.reading import Bundle
from xplane_admin.scorecard.checks import Check, Finding


def samples_have_spec(bundle: Bundle) -> Iterator[Finding]:
    for number, example in enumerate(bundle.examples, 1):
        if not isinstance(example.get("spec"), dict):
            yield Finding(
                f"sample {number} in alm-examples, a {example['kind']}, has no spec",
                "Give each sample a spec that shows what users can set",
            )


CHECKS = [Check("basic-check-spec", "basic", "Each sample has a spec", samples_have_spec)]
