"""What tests share. The fixtures are described in docs/development.md."""

from tests.support.waiting import eventually

__all__ = ["eventually"]
