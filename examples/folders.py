"""A whole provider: folders on the worker's disk, with a claim and a class for them."""

from pathlib import Path

from pydantic import Field

from reconcilers import Binding, ClaimKind, Managed, ManagedKind, Model, Observation


class Location(Model):
    parent: str = Field(pattern="^/")
    """The folder to make it in."""


class Parameters(Location):
    """A folder."""

    private: bool = True


class Folders:
    def observe(self, folder: Managed[Parameters]) -> Observation:
        path = _path(folder)
        if not path.is_dir():
            return Observation(exists=False)
        return Observation(
            exists=True,
            up_to_date=path.stat().st_mode & 0o777 == _mode(folder),
            connection={"path": str(path)},
        )

    def create(self, folder: Managed[Parameters]) -> None:
        _path(folder).mkdir(_mode(folder), exist_ok=True)

    def update(self, folder: Managed[Parameters]) -> None:
        _path(folder).chmod(_mode(folder))

    def delete(self, folder: Managed[Parameters]) -> None:
        _path(folder).rmdir()


def _path(folder: Managed[Parameters]) -> Path:
    # Not the external name, which a claim can set to that of somebody else's folder.
    return Path(folder.parameters.parent, folder.name)


def _mode(folder: Managed[Parameters]) -> int:
    return 0o700 if folder.parameters.private else 0o755


class Request(Model):
    """A request for somewhere to keep files."""

    shared: bool = False


def configure(claim: Request, class_: Location) -> Parameters:
    return Parameters(parent=class_.parent, private=not claim.shared)


FOLDER = ManagedKind(
    "files.example.org/v1alpha1",
    "Folder",
    parameters=Parameters,
    external=Folders,
    safe_to_recreate=True,
    creation_grace=0,
)
WORKSPACE = ClaimKind("files.example.org/v1alpha1", "Workspace", fields=Request)

controllers = [
    Binding(claim=WORKSPACE, resource=FOLDER, class_parameters=Location, configure=configure)
]
