"""Our warnings as those that QIIME 2 shows even without --verbose, where it has such."""

import logging
import warnings
from importlib import import_module


class _Forwarder(logging.Handler):
    def __init__(self, category: type[Warning]) -> None:
        super().__init__(logging.WARNING)
        self._category = category

    def emit(self, record: logging.LogRecord) -> None:
        warnings.warn_explicit(record.getMessage(), self._category, "q2-parannot", 0)


def forward_warnings() -> None:
    """Pass on what the package logs. Earlier releases leave it to Python, which uses stderr."""
    if category := getattr(import_module("qiime2.core.exceptions"), "RachisWarning", None):
        logging.getLogger("q2_parannot").addHandler(_Forwarder(category))
