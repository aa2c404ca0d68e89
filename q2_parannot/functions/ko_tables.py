"""KO tables from anywhere, as modules and pathways take them."""

import re
from typing import NamedTuple

from ..errors import InputError, first_few
from .abundances import Abundances
from .quantify import UNANNOTATED


class Assessable(NamedTuple):
    """The KOs that an annotation could have called."""

    kos: frozenset[str]
    stamp: str


def ko_names(table: Abundances) -> list[str]:
    """The features, with "ko:k00001" spelt K00001. Refuses a table of something else."""
    matches = [re.fullmatch(r"(?i:ko:)?([Kk]\d{5})", name.strip()) for name in table.features]
    if not any(matches) and set(table.features) - {UNANNOTATED}:
        raise InputError(
            f"The table's features are not KOs like K00001: {first_few(table.features, 3)}. "
            "Give a table from annotate-kos, quantify-kos or profile-functions."
        )
    return [m[1].upper() if m else name for m, name in zip(matches, table.features, strict=True)]
