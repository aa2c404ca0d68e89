"""One task of a refinement's search: each ASV against just the references that it might match."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from q2_parannot.blast.blast_plus import run_blast
from q2_parannot.blast.databases.alias import ALIAS
from q2_parannot.blast.databases.database import BlastDatabase
from q2_parannot.blast.search.options import SearchOptions
from q2_parannot.blast.search.plan import QueryChunk, SearchPlan
from q2_parannot.blast.search.shard import ShardHits, store_shard
from q2_parannot.blast.search.table import FIELD, TABLE_FORMAT, ranked_rows, read_rows
from q2_parannot.files.fasta import Record, format_record, read_fasta
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.running.threads import threaded_map

from .cutoffs import FORGIVEN_CODES, Cutoffs, Query
from .screen import can_screen, choose_references

# Each ASV is searched at the longest of these that is safe for it, whatever its neighbours.
_WORD_SIZES = (11, 14, 18, 24, 32, 40, 50, 64, 76, 90)
# Comparing a pair costs about the square of the ASV's length in words. Starting blastn costs this.
_START_COST = 300_000


class _Group(NamedTuple):
    """ASVs for one run of blastn."""

    asvs: list[Record]
    references: np.ndarray | None  # the numbers of all that any of them needs; None for the shard
    word_size: int
    forgiven: int  # the ambiguity codes that a hit may have beyond the cutoffs


class _Rows(NamedTuple):
    """Where one ASV's lines are, in its group's table."""

    table: Path
    start: int
    size: int
    forgiven: int

    def read(self) -> list[str]:
        with self.table.open("rb") as file:
            file.seek(self.start)
            return file.read(self.size).decode(errors="backslashreplace").split("\n")[:-1]


def search_asvs(
    chunk: QueryChunk,
    plan: SearchPlan,
    database: BlastDatabase,
    shard: int,
    cutoffs: Cutoffs,
    folder: Path,
    threads: int = 1,
) -> ShardHits:
    """Find the candidates of a chunk of ASVs in one shard, and store them in `folder`.

    Their numbers are those of a plain search of the whole database. Where references can be
    screened, an ASV's candidates are followed by the hits that only ambiguity codes keep out.
    """
    layout, (first, end) = database.layout(), plan.shards[shard]
    asvs = list(read_fasta(chunk.folder / chunk.FILE))
    if can_screen(layout):
        chosen = choose_references([asv.sequence for asv in asvs], cutoffs, layout, first, end)
        pairs = list(zip(asvs, chosen, strict=True))
        groups = [
            *_groups({asv: own.references for asv, own in pairs}, cutoffs, forgiven=0),
            *_groups({asv: own.with_codes for asv, own in pairs}, cutoffs, FORGIVEN_CODES),
        ]
    else:
        by_word_size = _by_word_size(asvs, cutoffs, forgiven=0)
        groups = [_Group(own, None, size, forgiven=0) for size, own in by_word_size.items()]

    def search(numbered: tuple[int, _Group]) -> dict[str, _Rows]:
        number, group = numbered
        (own := scratch / str(number)).mkdir()
        if not plan.write_target(own, layout, shard, group.references):
            return {}
        return _search_group(group, _options(group, plan, cutoffs), own)

    with scratch_folder() as scratch:
        rows_of: defaultdict[str, list[_Rows]] = defaultdict(list)
        for found in threaded_map(search, enumerate(groups), threads):
            for name, rows in found.items():
                rows_of[name].append(rows)
        in_order = (row for asv in asvs for row in _shard_rows(rows_of[asv.id], cutoffs))
        return store_shard(in_order, chunk, plan, shard, folder)


def _query(asv: Record, forgiven: int) -> Query:
    """Describe an ASV as if it had the references' codes itself, which spoil words just as much."""
    length, ambiguous = Query.of(asv.sequence)
    return Query(length, ambiguous + forgiven)


@cache
def _word_size(query: Query, cutoffs: Cutoffs) -> int:
    safe = cutoffs.longest_sure_word(query)
    return max((size for size in _WORD_SIZES if size <= safe), default=_WORD_SIZES[0])


def _by_word_size(
    asvs: Iterable[Record], cutoffs: Cutoffs, forgiven: int
) -> dict[int, list[Record]]:
    by_word_size = defaultdict(list)
    for asv in asvs:
        by_word_size[_word_size(_query(asv, forgiven), cutoffs)].append(asv)
    return by_word_size


def _groups(needs: dict[Record, np.ndarray], cutoffs: Cutoffs, forgiven: int) -> Iterator[_Group]:
    """Join ASVs into groups, until comparing needless pairs costs more than a new start."""
    # ASVs that share most of their references are likely to share the first.
    in_order = sorted((asv for asv in needs if len(needs[asv])), key=lambda asv: needs[asv][0])
    for word_size, asvs in _by_word_size(in_order, cutoffs, forgiven).items():
        members: list[Record] = []
        references, needed_pairs = np.empty(0, np.int32), 0
        for asv in asvs:
            joined = np.union1d(references, needs[asv])
            needless_pairs = (len(members) + 1) * len(joined) - needed_pairs - len(needs[asv])
            if needless_pairs * (len(asv.sequence) / word_size) ** 2 > _START_COST:
                yield _Group(members, references, word_size, forgiven)
                members, joined, needed_pairs = [], needs[asv], 0
            members.append(asv)
            references, needed_pairs = joined, needed_pairs + len(needs[asv])
        yield _Group(members, references, word_size, forgiven)


def _options(group: _Group, plan: SearchPlan, cutoffs: Cutoffs) -> SearchOptions:
    queries = {_query(asv, group.forgiven) for asv in group.asvs}
    # With room for every chosen reference, none can be crowded out by another ASV's.
    targets = plan.options.max_targets if group.references is None else len(group.references)
    options = cutoffs.search_options(queries, plan.searched.letters, targets)
    span = cutoffs.shortest_span(min(query.length for query in queries))
    identity = max(0, (options.min_identity or 0) - 100 * group.forgiven / span)
    return replace(options, word_size=group.word_size, min_identity=identity)


def _search_group(group: _Group, options: SearchOptions, folder: Path) -> dict[str, _Rows]:
    """Run blastn against the alias in `folder`, and say where each ASV's rows are."""
    (folder / "queries").write_bytes(
        b"".join(format_record(asv.id, asv.sequence) for asv in group.asvs)
    )
    files = ["-query", "queries", "-db", ALIAS, "-outfmt", TABLE_FORMAT, "-out", "table"]
    run_blast(*options.arguments(), *files, cwd=folder)
    rows_of, start = {}, 0
    with (folder / "table").open("rb") as table:
        for name, lines in groupby(table, lambda line: line.partition(b"\t")[0]):
            rows_of[name.decode()] = rows = _Rows(
                folder / "table", start, sum(map(len, lines)), group.forgiven
            )
            start += rows.size
    return rows_of


def _shard_rows(found: list[_Rows], cutoffs: Cutoffs) -> Iterator[tuple]:
    """Yield one ASV's candidates, and then its forgiven hits, as rows of SHARD_SCHEMA.

    Other rows are dropped, as which of those BLAST finds depends on the ASV's group.
    """
    places = 0
    for rows in found:
        kept = (
            row
            for row in read_rows(rows.read(), "blastn")
            if _needs_forgiving(row, cutoffs) == bool(rows.forgiven)
        )
        before = places
        # Shards are merged by `rank_evalue` first, which blastn has no other use for.
        for query, place, _, *rest in ranked_rows(kept):
            places = before + place + 1
            yield query, before + place, float(rows.forgiven), *rest


def _needs_forgiving(row: list[Any], cutoffs: Cutoffs) -> bool | None:
    """Say whether a row passes only if its codes are forgiven; None if it fails even then."""
    pident, coverage, evalue = (float(row[FIELD[n]]) for n in ("pident", "qcovhsp", "evalue"))
    if cutoffs.admit(pident, coverage, evalue):
        return False
    length, codes = int(row[FIELD["length"]]), row[FIELD["ambiguous_matches"]]
    return cutoffs.admit_but_for_codes(pident, coverage, evalue, length, codes) or None
