"""The one way to write a report: a single page that needs no network and escapes all text."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from .. import __version__

_TEMPLATES = Environment(
    loader=PackageLoader("q2_parannot", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["count"] = "{:,}".format
_TEMPLATES.filters["share"] = lambda part, whole: f"{part / (whole or 1):.1%}"
_TEMPLATES.filters["counted"] = lambda count, one, many=None: (
    f"{count:,} {one if count == 1 else many or one + 's'}"
)


def given(settings: Mapping[str, Any]) -> str:
    """The settings that are in effect, as one line."""
    return ", ".join(f"{name} = {value}" for name, value in settings.items() if value)


def write_report(folder: Path, template: str, **content: Any) -> None:
    """`template` is a path within the package, and extends report/page.html."""
    page = _TEMPLATES.get_template(template).stream(version=__version__, **content)
    page.dump(str(folder / "index.html"), encoding="utf-8")
