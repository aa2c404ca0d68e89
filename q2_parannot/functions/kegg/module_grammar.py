"""KEGG's module definitions.

From loosest to tightest: a comma separates alternatives, a space the steps of a route, and "+"
the parts of a complex. "-" marks an optional part, and "--" a step that has no KO.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_TOKEN = re.compile(r"[KM]\d{5}|--|.", re.DOTALL)
_DEEPEST = 50  # KEGG's own nest under 10 deep


@dataclass(frozen=True)
class Group:
    """Two or more parts of a definition, joined by one operator."""

    operator: str  # "," needs any part; " " and "+" need all
    parts: tuple["Node", ...]

    def __str__(self) -> str:
        return self.operator.join(p if isinstance(p, str) else f"({p})" for p in self.parts)


Node = str | Group  # a string names a KO or another module


def parse(definition: str) -> Node | None:
    """Parse a definition into what the module requires, or None if it requires nothing.

    Optional parts and gaps are left out. A malformed definition raises ValueError.
    """
    tidy = re.sub(r" ?([,+]) ?|(\() | (\))", r"\1\2\3", " ".join(definition.upper().split()))
    return _Parser(tidy).whole()


def names_in(node: Node) -> Iterator[str]:
    """Yield each KO or module that a definition names, in order and with repeats."""
    if isinstance(node, str):
        yield node
    else:
        for part in node.parts:
            yield from names_in(part)


def steps_of(node: Node) -> tuple[Node, ...]:
    """Split a definition into its top-level steps. One that is not a route is a single step."""
    return node.parts if isinstance(node, Group) and node.operator == " " else (node,)


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.findall(text)
        self._position = 0

    def whole(self) -> Node | None:
        node = self._alternatives(0)
        if self._position < len(self._tokens):
            raise self._error("a space, a comma, + or -")
        return node

    def _alternatives(self, depth: int) -> Node | None:
        if depth > _DEEPEST:
            raise ValueError(f"its brackets nest over {_DEEPEST} deep")
        return self._joined(",", lambda: self._joined(" ", lambda: self._complex(depth)))

    def _joined(self, operator: str, part: Callable[[], Node | None]) -> Node | None:
        parts = [part()]
        while self._take(operator):
            parts.append(part())
        return _group(operator, parts)

    def _complex(self, depth: int) -> Node | None:
        parts = []
        sign = self._take("-") or "+"
        while sign:
            part = self._atom(depth)
            parts.append(part if sign == "+" else None)
            sign = self._take("+") or self._take("-")
        return _group("+", parts)

    def _atom(self, depth: int) -> Node | None:
        if self._take("--"):
            return None
        if self._take("("):
            node = self._alternatives(depth + 1)
            if not self._take(")"):
                raise self._error("a closing bracket")
            return node
        if len(self._next) == len("K00001"):
            return self._take(self._next)
        raise self._error("a K or M number")

    @property
    def _next(self) -> str:
        return self._tokens[self._position] if self._position < len(self._tokens) else ""

    def _take(self, token: str) -> str:
        """Consume and return `token` if it comes next; otherwise return ""."""
        if self._next != token:
            return ""
        self._position += 1
        return token

    def _error(self, expected: str) -> ValueError:
        rest = "".join(self._tokens[self._position :])
        return ValueError(f"expected {expected} at {repr(rest[:20]) if rest else 'its end'}")


def _group(operator: str, parts: list[Node | None]) -> Node | None:
    """Join the parts that are not None. A single one stands for itself, and none gives None."""
    required = tuple(part for part in parts if part is not None)
    if len(required) > 1:
        return Group(operator, required)
    return required[0] if required else None
