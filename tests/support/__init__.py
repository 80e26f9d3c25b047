"""What tests share. The fixtures are described in docs/internals/development.md."""

from reconcilers.testing import eventually

__all__ = ["eventually"]
