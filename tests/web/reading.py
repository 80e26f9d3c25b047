"""Reads a response as a person would: by what one part of the page says and links to."""

from html.parser import HTMLParser

_VOID = {"input", "img", "meta", "link", "br"}


class Part(HTMLParser):
    def __init__(self, response, id="main"):
        super().__init__()
        self._id, self._depth, self._text = id, 0, []
        self.elements = []
        self.feed(response.text)
        assert self.elements, f"the page has no #{id}"

    def handle_starttag(self, tag, attrs):
        if self._depth or ("id", self._id) in attrs:
            self.elements.append((tag, dict(attrs)))
            self._depth += tag not in _VOID
            if tag not in ("a", "strong", "code", "time"):
                self._text.append(" ")

    def handle_endtag(self, tag):
        self._depth -= bool(self._depth) and tag not in _VOID

    def handle_data(self, data):
        if self._depth:
            self._text.append(data)

    @property
    def raw_text(self):
        return "".join(self._text)

    @property
    def text(self):
        return " ".join(self.raw_text.split())

    @property
    def links(self):
        return [attrs["href"] for tag, attrs in self.elements if tag == "a" and "href" in attrs]

    def having(self, name):
        """The attributes of each element of that class."""
        return [attrs for _, attrs in self.elements if name in attrs.get("class", "").split()]


def text(response, id="main"):
    return Part(response, id).text


def url(mirror, obj):
    return f"/resources/{mirror.id(obj)}/"


def entered(response):
    """What a browser would send of the page's hidden and one-line fields."""
    inputs = (attrs for tag, attrs in Part(response).elements if tag == "input")
    return {one["name"]: one.get("value", "") for one in inputs if one.get("type") != "file"}
