"""The lowest common ancestor of most of a query's hits, found from the top of the tree down."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from q2_parannot.taxonomy.lineage import Taxon

from .rules import Reason, Rules

_NOISE = 1e-9  # in a sum of split votes


class Vote(NamedTuple):
    """What one subject says. One with several TaxIDs splits its weight of 1 among them."""

    taxa: tuple[Taxon, ...]
    weight: float
    bitscore: float
    identity: float
    sseqid: str


class Step(NamedTuple):
    """A taxon that won its vote."""

    taxon: Taxon
    consensus: float
    votes: list[Vote]  # for it, best first


def descend(votes: Sequence[Vote], rules: Rules) -> tuple[list[Step], Reason]:
    """Follow the majority of some votes, which come best first, and say why it ends.

    A lineage that has ended abstains. One that took another branch counts against every taxon
    below the fork, so that a majority of a majority is not enough.

    Databases hold far more records of some taxa than of others. So a majority never overrules a
    better hit, and never settles a tie between species.
    """
    steps: list[Step] = []
    against = best_against = 0.0
    while True:
        depth = len(steps)
        branches: defaultdict[Taxon, list[Vote]] = defaultdict(list)
        for vote in votes:
            if len(vote.taxa) > depth:
                branches[vote.taxa[depth]].append(vote)
        if not branches:
            return steps, Reason.LINEAGES_END
        if len(branches) > 1 and (filled := _gaps_filled(votes)) != list(votes):
            votes = filled
            continue
        weights = {taxon: sum(vote.weight for vote in own) for taxon, own in branches.items()}
        taxon = max(weights, key=weights.__getitem__)
        votes = branches.pop(taxon)
        for other, own in branches.items():
            against, best_against = against + weights[other], max(best_against, own[0].bitscore)
        consensus = weights[taxon] / (weights[taxon] + against)
        is_species, lead = taxon.rank == "species", votes[0].bitscore - best_against
        if consensus < rules.min_consensus - _NOISE or lead < 0 or (is_species and lead == 0):
            return steps, Reason.DISAGREEMENT
        lowest = rules.identity_for(taxon.rank)
        if lowest and all(vote.identity < lowest for vote in votes):
            return steps, Reason.LOW_IDENTITY
        steps.append(Step(taxon, consensus, votes))
        if is_species:
            return steps, Reason.SPECIES


def _gaps_filled(votes: Sequence[Vote]) -> list[Vote]:
    """Give a lineage that skips a rank, as in "o__; f__D", the names of another that has it."""
    lineages = dict.fromkeys(vote.taxa for vote in votes)
    fullest: dict[Taxon, tuple[Taxon, ...]] = {}
    for taxa in lineages:
        for depth, taxon in enumerate(taxa, 1):
            if depth > len(fullest.get(taxon, ())):
                fullest[taxon] = taxa[:depth]

    def filled(taxa: tuple[Taxon, ...]) -> tuple[Taxon, ...]:
        for depth in range(len(taxa), 0, -1):
            above = fullest[taxa[depth - 1]]
            if len(above) > depth and set(taxa[:depth]) <= set(above):
                return above + taxa[depth:]
        return taxa

    new = {taxa: whole for taxa in lineages if (whole := filled(taxa)) != taxa}
    return [vote._replace(taxa=new[vote.taxa]) if vote.taxa in new else vote for vote in votes]
