"""What tests share. The fixtures are described in docs/development.md."""

from reconcilers.testing import eventually

__all__ = ["eventually"]
