import urllib3


class Api:
    """A running console's REST API, with a token."""

    def __init__(self, url, token):
        self.url = url
        self.token = token

    def request(self, method, path, **options):
        """A path without a leading slash is under /api/v1/."""
        url = self.url + (path if path.startswith("/") else f"/api/v1/{path}")
        headers = {"Authorization": f"Bearer {self.token}"}
        return urllib3.request(method, url, headers=headers, retries=False, timeout=20, **options)

    def get(self, path, **parameters):
        return _decoded(self.request("GET", path, fields=parameters))

    def post(self, path, **body):
        return _decoded(self.request("POST", path, json=body))

    def find(self, route, **filters):
        """The one row that matches, or None."""
        rows = self.get(route, **filters)["results"]
        assert len(rows) <= 1, rows
        return rows[0] if rows else None


def _decoded(response):
    assert response.status < 300, f"{response.status}: {response.data[:500]}"
    return response.json()
