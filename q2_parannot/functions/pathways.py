"""Collapsing a KO table to KEGG's pathways."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from q2_parannot.abundances import Abundances
from q2_parannot.errors import InputError, first_few

from .kegg.files import Membership
from .ko_tables import by_ko
from .quantify import UNANNOTATED
from .regroup import regroup

NO_PATHWAY = "no_pathway"


def collapse(
    table: Abundances,
    memberships: list[Membership],
    multi_pathway: str,
    exclude_categories: Collection[str] = (),
) -> tuple[Abundances, dict[str, str]]:
    """Add up a KO table by pathway. KOs that are in none go to NO_PATHWAY.

    Args:
        multi_pathway: "split" divides a KO among its pathways; otherwise each gets all of it.
        exclude_categories: Categories or subcategories whose pathways are left out.

    Returns:
        The pathway table, and the lineage of each of its features.
    """
    pathways_of: defaultdict[str, set[str]] = defaultdict(set, {UNANNOTATED: {UNANNOTATED}})
    lineages = {UNANNOTATED: "Unannotated", NO_PATHWAY: "In no pathway"}
    for member in _outside(memberships, exclude_categories):
        pathways_of[member.KO].add(member.pathway)
        levels = (member.category, member.subcategory, member.name)
        lineages.setdefault(member.pathway, "; ".join(text.replace(";", ",") for text in levels))
    kos, _ = by_ko(table)
    links = [
        (row, pathway)
        for row, ko in enumerate(kos.features)
        for pathway in sorted(pathways_of[ko]) or [NO_PATHWAY]
    ]
    rows, pathways = np.array([row for row, _ in links], int), [name for _, name in links]
    # Never rounded: a KO in many pathways gives each too little to round up.
    collapsed = regroup(kos, rows, pathways, multi_pathway == "split", whole=False)
    return collapsed, {name: lineages[name] for name in collapsed.features}


def _outside(memberships: list[Membership], categories: Collection[str]) -> list[Membership]:
    """Drop the memberships in these categories or subcategories, refusing an unknown name."""

    def categories_of(member: Membership) -> set[str]:
        return {member.category.lower(), member.subcategory.lower()}

    known = {name for member in memberships for name in categories_of(member)}
    if unknown := [name for name in categories if name.lower() not in known]:
        broadest = dict.fromkeys(member.category for member in memberships)
        raise InputError(
            f"The hierarchy has no category {first_few(map(repr, unknown))}. Its broadest "
            f"categories are {first_few(broadest, 10)}. Name one of those, or one of their "
            "subcategories."
        )
    excluded = {name.lower() for name in categories}
    return [member for member in memberships if excluded.isdisjoint(categories_of(member))]
