"""Turning taxa to include and exclude into one set of a database's TaxIDs."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from q2_parannot.blast.databases.alias import measure, taxids_present
from q2_parannot.blast.databases.layout import Layout
from q2_parannot.blast.taxa.taxdump import Taxdump
from q2_parannot.errors import InputError, first_few
from q2_parannot.files.stored import Facts

logger = logging.getLogger(__name__)


class TaxonMatch(Facts):
    """A taxon that the user named, and how many of the database's sequences lie in it."""

    taxid: int
    name: str
    sequences: int

    def __str__(self) -> str:
        return f"{self.name} ({self.taxid}): {self.sequences:,} sequences"


class Restriction(Facts):
    """An account of the taxa that a search was limited to, or kept away from."""

    include: list[TaxonMatch]
    exclude: list[TaxonMatch]
    unplaced_sequences: int  # without a TaxID that the taxdump knows
    unplaced_taxids: list[int] = []  # 0 means none; version 1 of the hits did not keep them

    def warnings(self) -> list[str]:
        """Word what a reader of the results should know about the sequences that were searched."""
        matches = _summary([*self.include, *self.exclude])
        said = [f"The taxa that you named match the database as follows: {matches}."]
        if self.unplaced_sequences:
            outcome = (
                "left out, though some may lie within the included taxa"
                if self.include
                else "searched, though some may lie within the excluded taxa"
            )
            listed = f": {first_few(self.unplaced_taxids)}" if self.unplaced_taxids else ""
            said.append(
                f"{self.unplaced_sequences:,} sequences have no TaxID (0) or one that the taxdump "
                f"lacks{listed}. They are {outcome}. A taxdump as new as the database would place "
                "more of them."
            )
        return said


def resolve_restriction(
    include: Sequence[str],
    exclude: Sequence[str],
    taxdump: Taxdump | None,
    layout: Layout,
    scratch: Path,
) -> tuple[np.ndarray, Restriction]:
    """Find the database's TaxIDs that lie within `include` and outside `exclude`.

    Taxa are names or TaxIDs. An empty `include` means everything, even what the taxdump lacks.

    Returns:
        The TaxIDs to search, ascending, and an account of what each named taxon matched.

    Raises:
        InputError: A taxon is unknown, ambiguous or absent, nothing is left to search, or the
            database cannot be restricted.
    """
    if taxdump is None:
        raise InputError(
            "Including or excluding taxa needs a taxdump, to know what lies within them. Give one "
            "with --i-taxdump."
        )
    taxa = {
        "include": [taxdump.find(text) for text in include],
        "exclude": [taxdump.find(text) for text in exclude],
    }
    present = _searchable_taxids(layout, scratch)

    account: dict[str, list[TaxonMatch]] = {"include": [], "exclude": []}
    within = {kind: np.zeros(len(present), bool) for kind in taxa}
    for kind in taxa:
        for taxon in taxa[kind]:
            inside = taxdump.within(present, taxon.taxid)
            within[kind] |= inside
            sequences = measure(scratch, layout, present[inside]).sequences if inside.any() else 0
            account[kind].append(TaxonMatch(taxon.taxid, taxon.name, sequences))
    matches = [*account["include"], *account["exclude"]]
    summary = _summary(matches)
    if absent := [match.name for match in matches if not match.sequences]:
        raise InputError(
            f"These taxa are absent from the database: {first_few(absent)}. Drop them, or use "
            f"another database. The taxa that you named match as follows: {summary}."
        )

    included = within["include"] if include else np.ones(len(present), bool)
    allowed = present[included & ~within["exclude"]]
    if not len(allowed):
        raise InputError(
            "The excluded taxa leave nothing to search. Exclude fewer, or include more. The taxa "
            f"that you named match as follows: {summary}."
        )
    unplaced = present[~taxdump.known(present)]
    unplaced_sequences = measure(scratch, layout, unplaced).sequences if len(unplaced) else 0
    restriction = Restriction(
        account["include"], account["exclude"], unplaced_sequences, unplaced.tolist()
    )
    for warning in restriction.warnings():
        logger.warning(warning)
    return allowed, restriction


def _summary(matches: Sequence[TaxonMatch]) -> str:
    return "; ".join(map(str, matches))


def _searchable_taxids(layout: Layout, scratch: Path) -> np.ndarray:
    """List the database's TaxIDs, refusing a database that cannot be restricted by them."""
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
