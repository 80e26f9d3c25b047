"""A read-only client of the console's REST API."""

from dataclasses import dataclass, field
from typing import Any

import urllib3


class NoAnswerError(Exception):
    """The console cannot be reached, or refused. The text is one line, fit for a user."""


@dataclass(frozen=True)
class Rest:
    url: str
    token: str = field(default="", repr=False)

    def answers(self, path: str) -> bool:
        """Whether a GET of `path` returns 200."""
        try:
            self._request(path, {})
        except NoAnswerError:
            return False
        return True

    def get(self, route: str, **parameters: str) -> Any:
        try:
            return self._request(f"/api/v1/{route}/", parameters).json()
        except ValueError:
            raise NoAnswerError(f"{self.url} does not answer as xplane-admin does") from None

    def rows(self, route: str, **filters: str) -> list[dict[str, Any]]:
        """The rows of every page of a list.

        Pages are fetched by number, because a proxy may make the `next` link wrong.
        """
        pages = [self.get(route, page_size="1000", **filters)]
        while pages[-1]["next"]:
            pages.append(self.get(route, page_size="1000", page=str(len(pages) + 1), **filters))
        return [row for page in pages for row in page["results"]]

    def _request(self, path: str, parameters: dict[str, str]) -> urllib3.BaseHTTPResponse:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            response = urllib3.request(
                "GET",
                self.url + path,
                fields=parameters,
                headers=headers,
                retries=False,
                timeout=10,
            )
        except urllib3.exceptions.HTTPError as error:
            raise NoAnswerError(f"cannot reach {self.url}: {error.__cause__ or error}") from None
        if response.status != 200:
            is_ours = response.headers.get("Content-Type") == "application/json"
            detail = response.json().get("detail") if is_ours else response.reason
            raise NoAnswerError(f"{self.url} answered {response.status}: {detail}")
        return response
