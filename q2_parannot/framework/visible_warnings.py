"""Our warnings as those that QIIME 2 shows even without --verbose, where it has such."""

import logging
import warnings

from q2_parannot.framework.internals import visible_warning_category


class _Forwarder(logging.Handler):
    def __init__(self, category: type[Warning]) -> None:
        super().__init__(logging.WARNING)
        self._category = category

    def emit(self, record: logging.LogRecord) -> None:
        warnings.warn_explicit(record.getMessage(), self._category, "q2-parannot", 0)


def forward_warnings() -> None:
    """Pass on what the package logs. Earlier releases leave it to Python, which uses stderr."""
    if category := visible_warning_category():
        logging.getLogger("q2_parannot").addHandler(_Forwarder(category))
