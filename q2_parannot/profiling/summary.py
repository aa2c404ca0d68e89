"""The summary page of shotgun profiles."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy import sparse

from q2_parannot.abundances import Abundances
from q2_parannot.errors import InputError
from q2_parannot.files.tables import headed_rows, rows_of
from q2_parannot.report import figures, given, write_report
from q2_parannot.report.downloads import write_download

from .alignment.align import AlignmentFacts
from .catalog_files import NO_SPECIES
from .profiles import STATS_FILE, UNCLASSIFIED, MarkerProfileFacts, Profiles

DOWNLOADS = {
    "read-fate.tsv": "where each sample's reads went",
    "composition.tsv": "each sample's shares at this rank",
}
# Each read has exactly one.
_FATES = {
    "assigned": "Counted",
    "unassigned": "On an ignored or unknown marker",
    "low_mapq": "Low mapping quality",
    "low_identity": "Low identity",
    "short_alignment": "Short alignment",
    "too_short": "Too short",
    "unaligned": "Unaligned",
}
_UNNAMED = (UNCLASSIFIED, NO_SPECIES)
_MOST_ROWS = 20_000


def write_summary(profiles: Profiles, rank: str, folder: Path) -> None:
    """Write the report on the profiles into `folder`, with their composition at `rank`."""
    facts, stats, samples = profiles.facts, profiles.stats, profiles.sample_ids
    entries = profiles.entries(rank, "share")
    if rank != "species" and not len(entries):
        raise InputError(f"These profiles have no rank {rank!r}. Choose species.")
    features, _, shares = Abundances.from_entries(entries, samples)
    means = np.asarray(shares.mean(axis=1)).ravel()
    ranked = [row for row in np.argsort(-means, kind="stable") if features[row] not in _UNNAMED]

    fates = {
        name: stats[name].fill_null(0).to_numpy() for name in _FATES if name in stats.schema.names
    }
    colors = dict(zip(_FATES, [figures.ACCENT, *figures.PALETTE[4:], figures.FAINT], strict=True))
    figures.draw_shares(
        folder / "read-fate.svg",
        samples,
        {
            _FATES[n]: (reads, colors[n])
            for n, reads in fates.items()
            if reads.any() or n == "assigned"
        },
        "Share of reads",
    )
    if ranked:
        _draw_composition(folder / "composition.svg", samples, features, shares, ranked)
    write_download(folder / "read-fate.tsv", headed_rows(profiles.folder / STATS_FILE))
    write_download(folder / "composition.tsv", [entries.column_names, *rows_of(entries)])
    counted, total = fates["assigned"], np.sum(list(fates.values()), axis=0)
    write_report(
        folder,
        "profiling/summary.html",
        facts.cautions,
        title="Shotgun profiles",
        rank=rank,
        kind="markers" if isinstance(facts, MarkerProfileFacts) else "genes",
        counted=int(counted.sum()),
        total=int(total.sum()),
        named_count=len(ranked),
        barren=[name for name, reads in zip(samples, counted, strict=True) if not reads],
        partial=stats["sample_id"].filter(stats["reads"].is_null()).to_pylist(),
        feature_rows=[
            [
                _name(features[row]),
                f"{means[row]:.2%}",
                f"{shares[row].max():.2%}",
                f"{shares[row].nnz:,}",
            ]
            for row in ranked[:_MOST_ROWS]
        ],
        fate_columns=[_FATES[name] for name in fates],
        sample_rows=[
            [name, *(f"{n:,}" for n in numbers)]
            for name, *numbers in zip(samples, total, *fates.values(), strict=True)
        ],
        downloads=DOWNLOADS,
        settings={
            "Filters": given(
                {k: v for k, v in asdict(facts.filters).items() if k.startswith("min_") and v}
            )
            or "none",
            "Alignment": _alignment(facts.alignment),
            "Database SHA-256": facts.database.sha256,
        },
    )


def _draw_composition(
    path: Path,
    samples: list[str],
    features: Sequence[str],
    shares: sparse.csr_matrix,
    ranked: list[int],
) -> None:
    top, rest = ranked[: len(figures.PALETTE)], ranked[len(figures.PALETTE) :]
    names = [_name(features[row]) for row in top]
    if len(set(names)) < len(names):  # one name in two lineages
        names = [features[row] for row in top]
    groups = {
        name: ([row], color) for name, row, color in zip(names, top, figures.PALETTE, strict=False)
    }
    groups[f"{len(rest):,} more"] = (rest, figures.MUTED)
    groups["Unclassified"] = (
        [row for row, name in enumerate(features) if name in _UNNAMED],
        figures.FAINT,
    )
    parts = {
        name: (np.asarray(shares[rows].sum(axis=0)).ravel(), color)
        for name, (rows, color) in groups.items()
        if rows
    }
    figures.draw_shares(path, samples, parts, "Relative abundance")


def _name(lineage: str) -> str:
    """Spell a lineage's last name for people: "g__G|s__G_alpha" becomes "G alpha"."""
    name = lineage.rpartition("|")[2]
    return (name[3:] if name[1:3] == "__" else name).replace("_", " ")


def _alignment(alignment: AlignmentFacts | None) -> str:
    return alignment.description if alignment else "imported"
