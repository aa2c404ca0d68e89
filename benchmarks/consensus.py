"""classify-consensus beside the action that it stands in for, as commands on one core."""

import os
from pathlib import Path

import pandas as pd
from qiime2 import Artifact

from q2_parannot.blast.blast_plus import run_blast

from .amplicons import read_references, read_taxdump, written
from .commands import qiime
from .measure import new_folder, print_row, start_table

ACTIONS = "feature-classifier classify-consensus-blast", "parannot classify-consensus"


def run(data: Path, scratch: Path) -> None:
    os.environ["BLAST_USAGE_REPORT"] = "false"  # for the other plugin's search
    _write_references(data, scratch)
    query = data / "taxonomy/studies/moving-pictures-gg138/rep-seqs.qza"
    inputs = ["--i-query", query, "--i-reference-taxonomy", "labels.qza"]
    columns = "Reference", "q2-feature-classifier", "Ours", "Ratio", "Same labels"
    start_table("Consensus: CPU seconds", *columns)
    for kind in ("reference-reads", "blastdb"):
        seconds, labels = [], []
        for number, action in enumerate(ACTIONS):
            output = scratch / f"{kind}-{number}"
            words = f"{action} --i-{kind} {kind}.qza"
            seconds.append(qiime(words, *inputs, "--output-dir", output, cwd=scratch).cpu)
            labels.append(Artifact.load(output / "classification.qza").view(pd.DataFrame))
        print_row(kind, *seconds, f"{seconds[1] / seconds[0]:.2f}", labels[0].equals(labels[1]))


def _write_references(data: Path, scratch: Path) -> None:
    (sequences, taxids), taxdump = read_references(data), read_taxdump(data, scratch)
    labels = {}
    for name in sequences:
        [lineage] = taxdump.lineages(name, taxids[name]).values()
        labels[name] = "; ".join(lineage.names) if lineage else "unknown"
    fasta, folder = written(sequences, scratch).path, new_folder(scratch)
    run_blast("makeblastdb", "-in", fasta, "-dbtype", "nucl", "-out", "blastdb", cwd=folder)
    (folder / "blastdb.njs").touch()  # which the format wants, and BLAST+ writes only from 2.13
    for name, semantic_type, view in [
        (
            "labels",
            "FeatureData[Taxonomy]",
            pd.Series(labels, name="Taxon").rename_axis("Feature ID"),
        ),
        ("reference-reads", "FeatureData[Sequence]", str(fasta)),
        ("blastdb", "BLASTDB", str(folder)),
    ]:
        Artifact.import_data(semantic_type, view).save(str(scratch / name))
