"""Turning taxa to include and exclude into one set of a database's TaxIDs."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from q2_parannot.blast.databases.alias import measure, taxids_present
from q2_parannot.blast.databases.layout import Layout
from q2_parannot.blast.taxa.taxdump import Taxdump
from q2_parannot.errors import InputError, first_few

logger = logging.getLogger(__name__)


def resolve_restriction(
    include: Sequence[str],
    exclude: Sequence[str],
    taxdump: Taxdump | None,
    layout: Layout,
    scratch: Path,
) -> tuple[np.ndarray, dict[str, Any]]:
    """The TaxIDs to search, and an account of what each named taxon matched."""
    if taxdump is None:
        raise InputError(
            "Including or excluding taxa needs a taxdump, to know what lies within them."
        )
    taxa = {
        "include": [taxdump.find(text) for text in include],
        "exclude": [taxdump.find(text) for text in exclude],
    }
    present = _searchable_taxids(layout, scratch)

    account: dict[str, Any] = {"include": [], "exclude": []}
    within = {kind: np.zeros(len(present), bool) for kind in taxa}
    for kind in taxa:
        for taxon in taxa[kind]:
            inside = taxdump.within(present, taxon.taxid)
            within[kind] |= inside
            sequences = measure(scratch, layout, present[inside]).sequences if inside.any() else 0
            account[kind].append({"taxid": taxon.taxid, "name": taxon.name, "sequences": sequences})
    matches = [*account["include"], *account["exclude"]]
    summary = "; ".join(
        "{name} ({taxid}): {sequences:,} sequences".format(**match) for match in matches
    )
    if absent := [match["name"] for match in matches if not match["sequences"]]:
        raise InputError(
            f"Absent from the database: {first_few(absent)}. Drop those taxa, or use another "
            f"database. Matches were: {summary}."
        )

    allowed = present[(within["include"] | (not include)) & ~within["exclude"]]
    if not len(allowed):
        raise InputError(f"The excluded taxa leave nothing to search. Matches were: {summary}.")
    unplaced = present[~taxdump.known(present)]
    account["unplaced_sequences"] = (
        measure(scratch, layout, unplaced).sequences if len(unplaced) else 0
    )
    if len(unplaced):
        logger.warning(
            f"{account['unplaced_sequences']:,} sequences have no TaxID (0) or one that the "
            f"taxdump lacks: {first_few(unplaced)}. "
            f"They are {'left out' if include else 'searched'}. A taxdump as new as the database "
            "would place more of them."
        )
    logger.warning(f"Taxa in the database: {summary}.")
    return allowed, account


def _searchable_taxids(layout: Layout, scratch: Path) -> np.ndarray:
    if layout.list_filters:
        raise InputError(
            f"{layout.prefix} is already limited by a list, which BLAST cannot combine with "
            "another. "
            "Link the database behind it, and restrict that."
        )
    if not layout.indexes_taxids:
        raise InputError(
            f"{layout.prefix} is a version 4 database, which has no index of TaxIDs. Use version 5."
        )
    present = taxids_present(scratch, layout)
    if not present.any():
        raise InputError(
            "The database has no TaxIDs, so it cannot be restricted by taxon. Build it with TaxIDs."
        )
    return present
