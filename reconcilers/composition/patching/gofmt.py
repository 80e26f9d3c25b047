"""Go's `fmt.Sprintf` for JSON values, with its inline errors such as `%!d(string=a)`."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from reconcilers.composition.patching.values import (
    PatchError,
    check_size,
    decimal_text,
    to_bytes,
)

MAX_WIDTH = 10_000

_TYPES = {
    str: "string",
    bool: "bool",
    int: "int64",
    float: "float64",
    dict: "map[string]interface {}",
    list: "[]interface {}",
    type(None): "<nil>",
}
_BASES = {"v": "d", "d": "d", "b": "b", "o": "o", "O": "o", "x": "x", "X": "X"}
_ESCAPES = dict(zip("\a\b\f\n\r\t\v\\", "abfnrtv\\", strict=True))
_LITERAL = re.compile(r"[^%]*")
_FLAGS = re.compile(r"[-+# 0]*")
_DIGITS = re.compile(r"[0-9]*")
_INDEX = re.compile(r"\[([^\]]*)\]")


def sprintf(template: str, arguments: Sequence[Any]) -> str:
    return joined(_Printer(template, arguments).pieces())


def text_of(value: Any) -> str:
    """What `%v` prints."""
    return value if isinstance(value, str) else _argument(value, _Directive())


def joined(pieces: Iterable[str], separator: str = "") -> str:
    """Like `str.join`, but gives up as soon as the result is too large."""
    kept, size = [], 0
    for piece in pieces:
        size += len(piece) + len(separator)
        check_size(size)
        kept.append(piece)
    return separator.join(kept)


@dataclass(frozen=True)
class _Directive:
    verb: str = "v"
    flags: str = ""
    width: int = 0
    precision: int | None = None
    source: bool = False
    """`%#v`, which prints Go's own syntax."""

    @property
    def zeros(self) -> bool:
        return "0" in self.flags and "-" not in self.flags

    def sign(self, negative: bool) -> str:
        return "-" if negative else "+" if "+" in self.flags else " " if " " in self.flags else ""

    def pad(self, text: str, *, zeros: bool = True) -> str:
        if "-" in self.flags:
            return text.ljust(self.width)
        return text.rjust(self.width, "0" if zeros and self.zeros else " ")


class _Printer:
    """Walks a template, keeping track of which argument is next."""

    def __init__(self, template: str, arguments: Sequence[Any]) -> None:
        self.template, self.arguments = template, arguments
        self.at = self.next = 0
        self.reordered = self.bad_index = False
        self.last_bracket = template.rfind("]")

    def pieces(self) -> Iterable[str]:
        yield self._read(_LITERAL)
        while self._take("%"):
            yield from self._directive()
            yield self._read(_LITERAL)
        if not self.reordered and (extra := self.arguments[self.next :]):
            yield f"%!(EXTRA {joined((_typed(each, _Directive()) for each in extra), ', ')})"

    def _directive(self) -> Iterable[str]:
        self.bad_index = False
        flags = "".join(set(self._read(_FLAGS)))
        indexed = self._index()
        if self._take("*"):
            width, indexed = self._starred(), False
            if width is None:
                yield "%!(BADWIDTH)"
            elif width < 0:
                width, flags = -width, flags + "-"
        else:
            width = self._number()
            self.bad_index |= indexed and width is not None
        precision = None
        if self.at + 1 < len(self.template) and self._take("."):
            self.bad_index |= indexed
            indexed = self._index()
            if self._take("*"):
                precision, indexed = self._starred(), False
                if precision is None or precision < 0:
                    precision = None
                    yield "%!(BADPREC)"
            else:
                precision = self._number() or 0
        if not indexed:
            self._index()
        yield self._verb(flags, width or 0, precision)

    def _verb(self, flags: str, width: int, precision: int | None) -> str:
        verb = self.template[self.at : self.at + 1]
        self.at += len(verb)
        if verb in ("", "%"):
            return verb or "%!(NOVERB)"
        if self.bad_index:
            return f"%!{verb}(BADINDEX)"
        if self.next >= len(self.arguments):
            return f"%!{verb}(MISSING)"
        source = verb in "vw" and "#" in flags
        if verb in "vw":
            flags = flags.replace("#", "").replace("+", "")
        self.next += 1
        directive = _Directive(verb, flags, width, precision, source)
        return _argument(self.arguments[self.next - 1], directive)

    def _index(self) -> bool:
        """Follows a `[n]`, and says whether there was a well-formed one."""
        start = self.at
        if not self._take("["):
            return False
        self.reordered = True
        room = start < self.last_bracket and start + 2 < len(self.template)
        found = _INDEX.match(self.template, start) if room else None
        self.at = found.end() if found else self.at
        if not (found and re.fullmatch(r"0*[0-9]{1,7}", found[1])):
            self.bad_index = True
            return False
        position = int(found[1][-7:])
        if 1 <= position <= len(self.arguments):
            self.next = position - 1
        else:
            self.bad_index = True
        return True

    def _number(self) -> int | None:
        digits = self._read(_DIGITS)
        return _checked_width(int(digits.lstrip("0")[:9] or 0)) if digits else None

    def _starred(self) -> int | None:
        if self.next >= len(self.arguments):
            return None
        value = self.arguments[self.next]
        self.next += 1
        return _checked_width(value) if type(value) is int else None

    def _take(self, character: str) -> bool:
        found = self.template.startswith(character, self.at)
        self.at += found
        return found

    def _read(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.template, self.at)
        text = found[0] if found else ""
        self.at += len(text)
        return text


def _checked_width(width: int) -> int:
    if abs(width) > MAX_WIDTH:
        raise PatchError(f"a format's width or precision can be at most {MAX_WIDTH}")
    return width


def _argument(value: Any, how: _Directive) -> str:
    if value is None:
        return how.pad("<nil>") if how.verb in "vT" else f"%!{how.verb}(<nil>)"
    if how.verb == "T":
        return how.pad(_TYPES[type(value)][: how.precision])
    # For %p of a map or a list Go prints its address, which would change on every reconcile.
    return _bad_verb(value, how) if how.verb in "pw" else _value(value, how)


def _bad_verb(value: Any, how: _Directive) -> str:
    return f"%!{how.verb}({_typed(value, replace(how, verb='v'))})"


def _typed(value: Any, how: _Directive) -> str:
    return "<nil>" if value is None else f"{_TYPES[type(value)]}={_value(value, how)}"


def _value(value: Any, how: _Directive) -> str:
    if value is None:
        return "interface {}(nil)" if how.source else "<nil>"
    if isinstance(value, dict | list):
        return _collection(value, how)
    if isinstance(value, bool):
        text = how.pad(str(value).lower()) if how.verb in "tv" else None
    elif isinstance(value, int):
        text = _integer(value, how)
    elif isinstance(value, float):
        text = _float(value, how)
    else:
        text = _string(value, how)
    return _bad_verb(value, how) if text is None else text


def _collection(value: dict[str, Any] | list[Any], how: _Directive) -> str:
    if isinstance(value, dict):
        items = (f"{_value(key, how)}:{_value(value[key], how)}" for key in sorted(value))
    else:
        items = (_value(each, how) for each in value)
    if how.source:
        return f"{_TYPES[type(value)]}{{{joined(items, ', ')}}}"
    return f"{'map' if isinstance(value, dict) else ''}[{joined(items, ' ')}]"


def _string(text: str, how: _Directive) -> str | None:
    if how.verb in "xX":
        return how.pad(_hexadecimal(to_bytes(text)[: how.precision], how))
    text = text[: how.precision]
    if how.verb == "q" or (how.verb == "v" and how.source):
        if "#" in how.flags and not re.search("[`\0-\x08\n-\x1f\x7f\ufeff\udc80-\udcff]", text):
            return how.pad(f"`{text}`")
        return how.pad(_quoted(text, '"', how))
    return how.pad(text) if how.verb in "sv" else None


def _hexadecimal(data: bytes, how: _Directive) -> str:
    prefix = "0x" if data and "#" in how.flags else ""
    digits = data.hex(" ").replace(" ", f" {prefix}") if " " in how.flags else data.hex()
    return (prefix + digits).upper() if how.verb == "X" else prefix + digits


def _quoted(text: str, quote: str, how: _Directive) -> str:
    def spelled(character: str) -> str:
        code = ord(character)
        if character == quote or character in _ESCAPES:
            return "\\" + _ESCAPES.get(character, quote)
        if character.isprintable() and (character.isascii() or "+" not in how.flags):
            return character
        if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
            return f"\\x{code & 0xFF:02x}"
        return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"

    return quote + "".join(map(spelled, text)) + quote


def _integer(number: int, how: _Directive) -> str | None:
    if how.verb in "cqU":
        return _character(number, how)
    if how.verb not in _BASES:
        return None
    if number == 0 and how.precision == 0:
        return " " * how.width
    sign = how.sign(number < 0)
    least = how.width - len(sign) if how.zeros and how.precision is None else how.precision
    digits = format(abs(number), _BASES[how.verb]).zfill(least or 0)
    if "#" in how.flags and how.verb in "bxX":
        digits = f"0{how.verb}{digits}"
    elif "#" in how.flags and how.verb in "oO" and digits[0] != "0":
        digits = f"0{digits}"
    return how.pad(sign + ("0o" if how.verb == "O" else "") + digits, zeros=False)


def _character(code: int, how: _Directive) -> str:
    valid = 0 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF
    character = chr(code) if valid else "\ufffd"
    if how.verb != "U":
        return how.pad(character if how.verb == "c" else _quoted(character, "'", how))
    shown = f" '{character}'" if "#" in how.flags and valid and character.isprintable() else ""
    return how.pad(f"U+{code % 2**64:0{max(how.precision or 0, 4)}X}{shown}", zeros=False)


def _float(number: float, how: _Directive) -> str | None:
    if how.verb not in "vbeEfFgGxX":
        return None
    if math.isnan(number):
        return how.pad(how.sign(False) + "NaN", zeros=False)
    sign = how.sign(math.copysign(1, number) < 0)
    if math.isinf(number):
        return how.pad((sign or "+") + "Inf", zeros=False)
    digits = _magnitude(abs(number), how.verb.lower(), how.precision)
    if "#" in how.flags and how.verb != "b":
        digits = _with_point(digits, how)
    if how.verb.isupper():
        digits = digits.upper()
    return how.pad(sign + digits.rjust(how.width - len(sign) if how.zeros else 0, "0"))


def _magnitude(number: float, verb: str, precision: int | None) -> str:
    if verb in "ef":
        return f"{number:.{6 if precision is None else precision}{verb}}"
    if verb == "b":
        exponent = max(math.frexp(number)[1] - 53, -1074) if number else -1074
        return f"{int(math.ldexp(number, -exponent))}p{exponent:+}"
    if verb == "x":
        return _hexadecimal_float(number, precision)
    if precision is not None:
        return f"{number:.{precision}g}"
    if number == 0 or 1e-4 <= number < 1e6:
        return decimal_text(number)
    digits, _, power = f"{Decimal(repr(number)).normalize():e}".partition("e")
    return f"{digits}e{int(power):+03}"


def _hexadecimal_float(number: float, precision: int | None) -> str:
    fraction, exponent = math.frexp(number)
    places = 13 if precision is None else min(precision, 13)
    scaled = round(math.ldexp(fraction, 1 + 4 * places))
    if scaled == 2 * 16**places:
        scaled, exponent = scaled // 2, exponent + 1
    digits = f"{scaled:0{places + 1}x}"
    rest = digits[1:].rstrip("0").ljust(precision or 0, "0")
    return f"0x{digits[0]}{'.' if rest else ''}{rest}p{exponent - 1 if number else 0:+03}"


def _with_point(text: str, how: _Directive) -> str:
    """What `#` asks of a float: always a point, and for some verbs the trailing zeros."""
    digits, mark, exponent = text.partition("p" if how.verb in "xX" else "e")
    wanted = (6 if how.precision is None else how.precision) if how.verb in "vgGx" else 0
    present = 1 if digits == "0" else len(digits.replace(".", "").lstrip("0"))
    return digits + ("" if "." in digits else ".") + "0" * (wanted - present) + mark + exponent
