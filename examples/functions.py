"""A composition function: one ConfigMap for each of a composite's teams."""

from reconcilers import FunctionError, Request, Resource, Response


def teams(request: Request) -> Response:
    names = request.observed.composite.object["spec"].get("teams", [])
    if len(names) > request.input.get("most", 10):
        raise FunctionError(f"{len(names)} teams are too many")
    for name in names:
        child = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"team": name}}
        request.desired.resources[name] = Resource(child)
    return request.response()
