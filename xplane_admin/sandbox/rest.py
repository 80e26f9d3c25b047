"""The console as its users see it: over REST."""

from dataclasses import dataclass
from typing import Any

import urllib3


class NoAnswerError(Exception):
    """The console cannot be reached, or refused."""


@dataclass(frozen=True)
class Rest:
    url: str
    token: str = ""

    def answers(self, path: str) -> bool:
        try:
            self._get(self.url + path)
        except NoAnswerError:
            return False
        return True

    def rows(self, route: str) -> list[dict[str, Any]]:
        """Every page of a list."""
        rows: list[dict[str, Any]] = []
        following = f"{self.url}/api/v1/{route}/?page_size=200"
        while following:
            page = self._get(following).json()
            rows += page["results"]
            following = page["next"]
        return rows

    def _get(self, url: str) -> urllib3.BaseHTTPResponse:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            response = urllib3.request("GET", url, headers=headers, retries=False, timeout=10)
        except urllib3.exceptions.HTTPError as error:
            raise NoAnswerError(url) from error
        if response.status != 200:
            raise NoAnswerError(url)
        return response
