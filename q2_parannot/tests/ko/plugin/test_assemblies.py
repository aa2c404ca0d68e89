"""Contigs and genomes, through gene calling to their KOs."""

import pandas as pd
import pytest
from qiime2 import Artifact

from q2_parannot.genes.plugin.formats import HAS_GENOME_SEQUENCES
from q2_parannot.tests.genes.support import example_contigs
from q2_parannot.tests.support import write_fasta

pytestmark = pytest.mark.plugin
MAG = "3b72d1a7-ddb0-4dc7-ac36-080ceda04aaa"


@pytest.mark.parametrize(
    "semantic_type, file, sample_id",
    [
        ("SampleData[Contigs]", "my_contigs.1_contigs.fa", "my_contigs.1"),
        ("FeatureData[Contig]", "pooled_contigs.fa", "pooled"),
        pytest.param(
            "GenomeData[DNASequence]",
            "GCF_1.2.fasta",
            "GCF_1.2",
            marks=pytest.mark.skipif(not HAS_GENOME_SEQUENCES, reason="needs q2-types 2024.10"),
        ),
        ("FeatureData[MAG]", f"{MAG}.fasta", MAG),
        ("SampleData[MAGs]", f"gut/{MAG}.fa", f"gut/{MAG}"),
    ],
)
def test_each_kind_of_assembly_is_annotated(semantic_type, file, sample_id, actions, db, tmp_path):
    write_fasta(tmp_path / file, example_contigs())
    if semantic_type == "SampleData[MAGs]":
        (tmp_path / "MANIFEST").write_text(f"sample-id,mag-id,filename\ngut,{MAG},{file}\n")
    results = actions["annotate_kos"](Artifact.import_data(semantic_type, str(tmp_path)), db)
    calls = results.assignments.view(pd.DataFrame)
    assert [sample_id, "planted_1", "KR"] in calls[
        ["sample_id", "sequence_id", "KO"]
    ].values.tolist()
    assert list(results.ko_table.view(pd.DataFrame).index) == [sample_id]
