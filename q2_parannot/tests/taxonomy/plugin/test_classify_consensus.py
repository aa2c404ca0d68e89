import pandas as pd
import pytest
from qiime2 import Artifact
from qiime2.sdk import PluginManager

from q2_parannot.errors import InputError
from q2_parannot.files.fasta import read_fasta
from q2_parannot.tests.blast.support import as_dna, protein_families
from q2_parannot.tests.support import executor, gunzipped_lines, neighbour, write_fasta

from .test_refine_taxonomy import taxonomy

pytestmark = pytest.mark.plugin


def sequences(path, records):
    return Artifact.import_data("FeatureData[Sequence]", str(write_fasta(path, records)))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("consensus")
    references, queries = protein_families()
    return {
        "query": sequences(
            folder / "q.fa", [(f"q{n} text", as_dna(p)) for n, p in enumerate(queries)]
        ),
        "reference_reads": sequences(
            folder / "r.fa", [(f"r|{n}", as_dna(p)) for n, p in enumerate(references)]
        ),
        "reference_taxonomy": taxonomy(
            {f"r|{n}": f"k__A; p__{n % 5 > 0}; c__{n % 3}" for n in range(len(references))}
        ),
    }


def assert_same_as_feature_classifier(ours, inputs, **options):
    theirs = (
        PluginManager()
        .plugins["feature-classifier"]
        .actions["classify_consensus_blast"](**inputs, **options)
    )
    pd.testing.assert_frame_equal(
        ours.classification.view(pd.DataFrame), theirs.classification.view(pd.DataFrame)
    )
    tables = (
        r.search_results.view(pd.DataFrame).sort_values("qseqid", kind="stable", ignore_index=True)
        for r in (ours, theirs)
    )
    pd.testing.assert_frame_equal(*tables, atol=0)
    assert ours.classification.view(pd.Series).nunique() > 1


@pytest.fixture(autouse=True)
def feature_classifier(monkeypatch):
    neighbour("feature-classifier")
    monkeypatch.setenv("BLAST_USAGE_REPORT", "false")  # for q2-feature-classifier's own search


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("serial", {}),
        ("threads", {"maxaccepts": 3, "perc_identity": 0.9, "output_no_hits": False}),
        ("processes", {"min_consensus": 0.9, "unassignable_label": "None"}),
    ],
)
def test_the_result_is_feature_classifiers(kind, options, actions, inputs, tmp_path):
    with executor(kind, tmp_path) as call:
        ours = call(actions["classify_consensus"], **inputs, **options, chunk_size=1)
    assert_same_as_feature_classifier(ours, inputs, **options)


def test_real_asvs(actions, data, real_taxdump, tmp_path):
    folder = data / "taxonomy"
    taxids = dict(map(str.split, gunzipped_lines(folder / "ref16s/taxid_map.tsv.gz")))
    references = [
        (r.id, r.sequence.decode())
        for r in read_fasta(folder / "ref16s/refseq_16S_bacteria.fna.gz")
    ][::6]
    labels = {
        name: "; ".join(taxon.name for taxon in real_taxdump.lineage(int(taxids[name])))
        or "unknown"
        for name, _ in references
    }
    inputs = {
        "query": Artifact.load(folder / "mocks/mock-22/rep-seqs.qza"),
        "reference_reads": sequences(tmp_path / "r.fa", references),
        "reference_taxonomy": taxonomy(labels),
    }
    assert_same_as_feature_classifier(
        actions["classify_consensus"](**inputs, chunk_size=20), inputs
    )


def test_refusals(actions, inputs, monkeypatch):
    with pytest.raises(InputError, match="no label for these reference sequences"):
        actions["classify_consensus"](**inputs | {"reference_taxonomy": taxonomy({"r|0": "k__A"})})
    monkeypatch.delitem(PluginManager().plugins, "feature-classifier")
    with pytest.raises(InputError, match="needs the q2-feature-classifier plugin"):
        actions["classify_consensus"](**inputs)
