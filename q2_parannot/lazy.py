"""Heavy libraries, loaded on first use. QIIME 2 loads every plugin for any command, even --help."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["easel", "jinja2", "openpyxl", "plan7", "pooch", "pyhmmer", "pyrodigal"]


class _Library:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


if TYPE_CHECKING:
    import jinja2
    import openpyxl
    import pooch
    import pyhmmer
    import pyrodigal
    from pyhmmer import easel, plan7
else:
    jinja2 = _Library("jinja2")
    openpyxl = _Library("openpyxl")
    pooch = _Library("pooch")
    pyhmmer = _Library("pyhmmer")
    pyrodigal = _Library("pyrodigal")
    easel = _Library("pyhmmer.easel")
    plan7 = _Library("pyhmmer.plan7")
