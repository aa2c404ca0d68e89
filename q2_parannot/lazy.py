"""Heavy libraries, loaded on first use. QIIME 2 loads every plugin for any command, even --help.

Import them from here and nowhere else; ruff refuses the other ways. To name one in an annotation,
a module needs `from __future__ import annotations`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any


class _Library:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


if TYPE_CHECKING:
    import filelock
    import jinja2
    import openpyxl
    import parsl
    import pyhmmer
    import pyrodigal
    from matplotlib import axes as mpl_axes
    from matplotlib import figure as mpl_figure
    from matplotlib import style as mpl_style
    from parsl import providers as parsl_providers
    from pyhmmer import easel, plan7
    from scipy import fft
else:
    easel = _Library("pyhmmer.easel")
    filelock = _Library("filelock")
    fft = _Library("scipy.fft")
    jinja2 = _Library("jinja2")
    mpl_axes = _Library("matplotlib.axes")
    mpl_figure = _Library("matplotlib.figure")
    mpl_style = _Library("matplotlib.style")
    openpyxl = _Library("openpyxl")
    parsl = _Library("parsl")
    parsl_providers = _Library("parsl.providers")
    plan7 = _Library("pyhmmer.plan7")
    pyhmmer = _Library("pyhmmer")
    pyrodigal = _Library("pyrodigal")
