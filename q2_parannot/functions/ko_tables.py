"""KO tables from anywhere, as modules and pathways take them."""

import logging
import re
from typing import NamedTuple

from q2_parannot.abundances import Abundances
from q2_parannot.errors import InputError, first_few

from .quantify import UNANNOTATED

logger = logging.getLogger(__name__)


class Assessable(NamedTuple):
    """The KOs that an annotation could have called."""

    kos: frozenset[str]
    stamp: str


def ko_names(table: Abundances) -> list[str]:
    """List the table's features, with "ko:k00001" and "K00001: adh" spelt K00001.

    Other features keep their names. A table that has such features and no KO, or that divides KOs
    among taxa, is refused.
    """
    matches = [re.match(r"(?i:ko:)?([Kk]\d{5})(?!\d)", name.strip()) for name in table.features]
    named = list(zip(matches, table.features, strict=True))
    if strata := [name for match, name in named if match and "|" in name]:
        raise InputError(
            f"The table divides KOs among taxa, as in {first_few(strata, 3)}. Give one with a "
            "single row for each KO."
        )
    if others := [name for match, name in named if not match and name != UNANNOTATED]:
        if not any(matches):
            raise InputError(
                f"The table's features are not KOs like K00001: {first_few(others, 3)}. Give a "
                "table from annotate-kos, quantify-kos or profile-functions."
            )
        logger.warning(f"These features are not KOs, and match nothing: {first_few(others)}.")
    return [match[1].upper() if match else name for match, name in named]
