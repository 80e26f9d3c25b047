"""Patch and transform, as a pipeline step and as a Composition's own `resources`.

Both read only their request, and report bad input in their response rather than raising.
"""

from reconcilers.composition.patching.function_mode import function
from reconcilers.composition.patching.native_mode import native

__all__ = ["function", "native"]
