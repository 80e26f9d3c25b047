"""Names that PostgreSQL stores as they are given."""

from typing import Annotated

from pydantic import AfterValidator, Field

from reconcilers.providers.postgres.server import MAX_NAME_BYTES


def checked(name: str) -> str:
    """Refuses a long name, which PostgreSQL would truncate, perhaps to another object's name."""
    if "\0" in name:
        raise ValueError("a name cannot hold a NUL character")
    if (size := len(name.encode())) > MAX_NAME_BYTES:
        raise ValueError(f"the name has {size} bytes, and PostgreSQL allows {MAX_NAME_BYTES}")
    return name


Name = Annotated[str, Field(max_length=MAX_NAME_BYTES), AfterValidator(checked)]
