"""The whole of refine-taxonomy against half a million references, made by mutating real ones."""

import random
import resource
from pathlib import Path

import numpy as np

from q2_parannot.blast.databases.build import make_database
from q2_parannot.files.archives import unpack

from .amplicons import REGIONS, read_references, written
from .measure import alone, new_folder, print_row, start_table

COPIES, ASVS = 19, 1500


def run(data: Path, scratch: Path) -> None:
    sequences, taxids = read_references(data)
    rng, letters = np.random.default_rng(0), np.frombuffer(b"ACGT", np.uint8)

    def mutated(sequence: bytes) -> bytes:
        """Change up to 3% of the letters, so that many copies are candidates and many nearly."""
        copy = np.frombuffer(sequence, np.uint8).copy()
        places = rng.integers(len(copy), size=rng.integers(len(copy) // 25))
        copy[places] = rng.choice(letters, len(places))
        return copy.tobytes()

    copies = {f"{n}-{name}": mutated(own) for n in range(COPIES) for name, own in sequences.items()}
    copied_taxids = {name: taxids[name.partition("-")[2]] for name in copies}
    database = make_database(written(copies, scratch), new_folder(scratch), copied_taxids)
    unpack(data / "taxonomy/taxdump.tar.gz", dump := new_folder(scratch), lambda n: ".dmp" in n)
    start_table(
        f"Refining {ASVS:,} amplicons against {len(copies):,} references",
        *("Amplicons", "Hits", "Seconds", "Peak MiB", "Of blastn, at most"),
    )
    for region in ("V4", "V3-V4"):
        cuts = filter(None, map(REGIONS[region].search, sequences.values()))
        chosen = random.Random(0).sample(sorted({cut[1] for cut in cuts}), ASVS)
        asvs = written({f"asv{n}": bases for n, bases in enumerate(chosen)}, scratch)
        (hits, of_blastn), seconds, peak = alone(refine, asvs.path, database.folder, dump)
        print_row(region, f"{hits:,}", seconds, round(peak), of_blastn)


def refine(asvs: Path, database: Path, dump: Path) -> tuple[int, int]:
    """Return the number of hits, and the most MiB that a program which we started took."""
    import pandas as pd
    from qiime2 import Artifact
    from qiime2.sdk import PluginManager

    labels = pd.Series("d__Bacteria", [f"asv{n}" for n in range(ASVS)], name="Taxon")
    results = (
        PluginManager()
        .plugins["parannot"]
        .actions["refine_taxonomy"](
            Artifact.import_data("FeatureData[Sequence]", str(asvs)),
            Artifact.import_data("FeatureData[Taxonomy]", labels.rename_axis("Feature ID")),
            Artifact.import_data("ParannotBlastDB", str(database)),
            Artifact.import_data("TaxdumpDB", str(dump), "TaxdumpFolder"),
        )
    )
    hits = int(results.evidence.view(pd.DataFrame)["BLAST_Candidates"].sum())
    return hits, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
