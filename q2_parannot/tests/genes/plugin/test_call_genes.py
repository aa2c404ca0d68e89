import pytest
from qiime2 import Artifact

from q2_parannot.tests.genes.support import example_contigs
from q2_parannot.tests.support import executor, new_folder, write_fasta

pytestmark = pytest.mark.plugin


def test_parallel_tasks_give_valid_genome_data(actions, tmp_path):
    source = new_folder(tmp_path)
    write_fasta(source / "gut_contigs.fasta", example_contigs())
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
