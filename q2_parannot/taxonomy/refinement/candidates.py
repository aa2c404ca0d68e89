"""What BLAST says about one ASV: its best named hit, and everything tied with that."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from operator import itemgetter
from typing import NamedTuple

from q2_parannot.blast.hits import BlastHits
from q2_parannot.files.tables import rows_of
from q2_parannot.taxonomy.labels.names import RANKS, SPECIES, is_resolved, key
from q2_parannot.taxonomy.references import Lineage, Reference
from q2_parannot.taxonomy.search.cutoffs import Cutoffs


class Hit(NamedTuple):
    qseqid: str
    sseqid: str
    staxids: str | None
    evalue: float
    bitscore: float
    pident: float
    qcovus: int
    length: int
    qcovhsp: int
    rank: int
    stitle: str | None

    @property
    def merit(self) -> tuple[float, ...]:
        """QIIME_blast's order, lowest first. Hits of equal merit are tied."""
        return self.evalue, -self.bitscore, -self.pident, -self.qcovus, -self.length

    @property
    def accession(self) -> str:
        return re.sub(r"^([A-Z]+_?\d+)\.\d+$", r"\1", self.sseqid)

    @property
    def titled_species(self) -> str:
        """The species with which the title begins, as NCBI's titles do."""
        start = re.match(r"(Candidatus )?\[?[A-Z][a-z]+\]? [a-z]+\b\.?", self.stitle or "")
        return start[0] if start and is_resolved(start[0], SPECIES) else ""

    def passes(self, cutoffs: Cutoffs) -> bool:
        return cutoffs.admit(self.pident, self.qcovhsp, self.evalue)


class Candidate(NamedTuple):
    hit: Hit
    taxid: str
    lineage: Lineage | None


@dataclass
class Findings:
    candidate_count: int = 0
    # The two best hits that name a species; failing any, the best of the others.
    top: list[Candidate] = field(default_factory=list)
    tied: list[Lineage] = field(default_factory=list)  # one for each species, the top one first
    tied_by_title: list[str] = field(default_factory=list)  # others, too new for the taxdump
    tie_is_whole: bool = True
    unknown_taxids: list[str] = field(default_factory=list)  # among all candidates
    outranked_by_unknown: bool = False
    best_rejected: Hit | None = None

    @property
    def lineage(self) -> Lineage | None:
        """The top hit's, if it names a species."""
        return self.tied[0] if self.tied else None

    @property
    def tied_species(self) -> list[str]:
        return sorted([*(lineage.names[SPECIES] for lineage in self.tied), *self.tied_by_title])

    @property
    def ambiguous(self) -> bool:
        return len(self.tied_species) > 1 or not self.tie_is_whole

    @property
    def shared_taxon(self) -> tuple[str, str]:
        """The lowest rank at which the tied species with a lineage agree, and their name there."""
        columns = zip(*(lineage.names for lineage in self.tied), strict=True)
        agreed = takewhile(lambda names: len(set(map(key, names))) == 1, columns)
        ranks = RANKS[:SPECIES] if self.tied_by_title else RANKS
        named = [(rank, names[0]) for rank, names in zip(ranks, agreed, strict=False) if names[0]]
        return named[-1] if named else ("", "")


def find_candidates(
    hits: BlastHits, reference: Reference, cutoffs: Cutoffs
) -> Iterator[tuple[str, Findings]]:
    """The findings of each query that has hits."""
    cut = {
        name
        for name, flag in rows_of(hits.queries().select(["qseqid", "ties_reach_limit"]))
        if flag
    }
    for name, rows in groupby(hits.rows(list(Hit._fields)), itemgetter(0)):
        yield name, examine(map(Hit._make, rows), reference, cutoffs, name in cut)


def examine(
    hits: Iterable[Hit], reference: Reference, cutoffs: Cutoffs, list_was_cut: bool = False
) -> Findings:
    hits = sorted(hits, key=lambda hit: (hit.merit, hit.accession, hit.sseqid))
    admitted = [hit for hit in hits if hit.passes(cutoffs)]
    candidates = [
        Candidate(hit, *entry)
        for hit in admitted
        for entry in reference.lineages(hit.sseqid, hit.staxids).items()
    ]
    unknown = [candidate for candidate in candidates if candidate.lineage is None]
    # An uncultured hit neither names a species nor vetoes one.
    named = [(c, c.lineage) for c in candidates if c.lineage and c.lineage.names[SPECIES]]
    findings = Findings(
        candidate_count=len(admitted),
        top=_two_best([candidate for candidate, _ in named] or candidates),
        unknown_taxids=sorted({candidate.taxid for candidate in unknown}, key=int),
        outranked_by_unknown=bool(unknown)
        and (not named or unknown[0].hit.merit < named[0][0].hit.merit),
        best_rejected=next((hit for hit in hits if not hit.passes(cutoffs)), None),
    )
    if named:
        best = named[0][0].hit
        species: dict[tuple[str, ...], Lineage] = {}
        for candidate, lineage in named:
            if candidate.hit.merit == best.merit:
                species.setdefault(tuple(map(key, lineage.names)), lineage)
        findings.tied = list(species.values())
        # An unknown TaxID is no sign of another species, but a title that names one is.
        titled = {c.hit.titled_species for c in unknown if c.hit.merit == best.merit} - {""}
        findings.tied_by_title = sorted(titled - {tied.names[SPECIES] for tied in findings.tied})
        last = max(hits, key=lambda hit: (hit.rank, hit.bitscore))
        findings.tie_is_whole = not (list_was_cut and last.bitscore >= best.bitscore)
    return findings


def _two_best(candidates: list[Candidate]) -> list[Candidate]:
    """Of two different hits, though one hit may have several TaxIDs."""
    return (
        candidates[:1] + [other for other in candidates if other.hit is not candidates[0].hit][:1]
    )
