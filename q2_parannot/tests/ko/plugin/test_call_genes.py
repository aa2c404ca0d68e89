import pandas as pd
import pytest
from qiime2 import Artifact

from q2_parannot.fasta import read_fasta
from q2_parannot.functions.example_data import example_genes
from q2_parannot.ko.example_data import write_example_contigs

from ...support import executor, new_folder, write_fasta

pytestmark = pytest.mark.plugin
MAG = "3b72d1a7-ddb0-4dc7-ac36-080ceda04aaa"


@pytest.fixture(scope="module")
def contigs(tmp_path_factory):
    """A real contig, and one with a gene of the family KR."""
    [real] = read_fasta(write_example_contigs(tmp_path_factory.mktemp("c")) / "gut_contigs.fasta")
    planted = "TTAATTAATTAAGGAGGTGAAAAAATG" + example_genes()["KR"] + "TAATTAATTAA"
    return [("real", real.sequence.decode()), ("planted", planted)]


@pytest.mark.parametrize(
    "semantic_type, file, sample_id",
    [
        ("SampleData[Contigs]", "my_contigs.1_contigs.fa", "my_contigs.1"),
        ("FeatureData[MAG]", f"{MAG}.fasta", MAG),
        ("SampleData[MAGs]", f"gut/{MAG}.fa", f"gut/{MAG}"),
    ],
)
def test_each_kind_of_assembly_is_annotated(
    semantic_type, file, sample_id, contigs, actions, db, tmp_path
):
    write_fasta(tmp_path / file, contigs)
    if semantic_type == "SampleData[MAGs]":
        (tmp_path / "MANIFEST").write_text(f"sample-id,mag-id,filename\ngut,{MAG},{file}\n")
    results = actions["annotate_kos"](Artifact.import_data(semantic_type, str(tmp_path)), db)
    calls = results.assignments.view(pd.DataFrame)
    assert [sample_id, "planted_1", "KR"] in calls[
        ["sample_id", "sequence_id", "KO"]
    ].values.tolist()
    assert list(results.ko_table.view(pd.DataFrame).index) == [sample_id]


def test_parallel_tasks_give_valid_genome_data(contigs, actions, tmp_path):
    source = new_folder(tmp_path)
    write_fasta(source / "gut_contigs.fasta", contigs)
    write_fasta(source / "barren_contigs.fasta", [("tiny", "ACGT")])
    sequences = Artifact.import_data("SampleData[Contigs]", str(source))

    def files(results):
        folder = new_folder(tmp_path)
        for name, artifact in results._asdict().items():
            artifact.validate("max")
            artifact.export_data(folder / name)
        return {str(path.relative_to(folder)): path.read_text() for path in folder.glob("*/*")}

    with executor("threads", tmp_path) as call:
        parallel = files(call(actions["call_genes"], sequences=sequences, chunk_bases=1))
    assert parallel == files(actions["call_genes"](sequences))
    assert len(parallel) == 6 and ">planted_1 # " in parallel["proteins/gut.fasta"]
