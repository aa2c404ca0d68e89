import random
import shutil

import biom
import pandas as pd
import pytest
from q2_types.feature_table import BIOMV210Format
from qiime2 import Artifact, Metadata

from q2_parannot.errors import InputError
from q2_parannot.ko.plugin.formats import KofamAssignmentsDirFmt, KofamDBDirFmt, KofamHitsDirFmt
from q2_parannot.tests.ko.kofam.test_fetch import publish
from q2_parannot.tests.ko.support import AMINO_ACIDS, family_member, hit_rows, search
from q2_parannot.tests.support import executor, write_fasta

pytestmark = pytest.mark.plugin

CODONS = "GCT TGT GAT GAA TTT GGT CAT ATT AAA CTG ATG AAT CCG CAG CGT AGC ACC GTT TGG TAT"


def contents(results):
    hits, assignments, table = results
    return (
        hits.view(pd.DataFrame).to_csv(),
        assignments.view(pd.DataFrame).to_csv(),
        table.view(biom.Table).to_tsv(),
    )


@pytest.fixture(scope="module")
def whole(actions, sequences, db):
    return actions["annotate_kos"](sequences, db)


def test_outputs(whole, database):
    for artifact in whole:
        artifact.validate("max")
    table = whole.ko_table.view(biom.Table)
    assert list(table.ids()) == ["001", "1.10", "empty", "no hits"]
    assert table.data("KR", "observation").tolist() == [1, 3, 0, 0]
    calls = whole.assignments.view(pd.DataFrame)
    assert table.sum() == len(calls)
    assert calls.query("sample_id == '1.10'")[
        ["sequence_id", "record", "KO", "score_type"]
    ].values.tolist() == [
        ["twin", 1, "KR", "full"],
        ["twin", 2, "KR", "full"],
        ["=fusion", 3, "LuxC", "domain"],
        ["=fusion", 3, "KR", "full"],
    ]
    checksum = database.identity.sha256
    with whole.ko_table.view(BIOMV210Format).open() as hdf5:
        assert checksum in hdf5.attrs["id"]
    hits = whole.hits.view(KofamHitsDirFmt).read().manifest
    assert hits["search"]["evalue_record_count"] == 24
    assert hits["database"]["sha256"] == checksum
    assert checksum in whole.assignments.view(KofamAssignmentsDirFmt).read().stamp


@pytest.mark.parametrize("kind", ["serial", "threads", "processes"])
def test_one_answer_for_any_executor_and_chunk_size(kind, whole, actions, sequences, db, tmp_path):
    with executor(kind, tmp_path) as call:
        for chunk_size in (1, 7, 1000):
            results = call(
                actions["annotate_kos"],
                sequences=sequences,
                db=db,
                chunk_size=chunk_size,
                threads=2,
            )
            assert contents(results) == contents(whole)


def test_exhaustive_hits_can_be_decided_again_more_loosely(
    whole, actions, sequences, db, database, sample_folder, tmp_path
):
    hits, *_ = actions["annotate_kos"](sequences, db, search="exhaustive")
    assert hit_rows(hits.view(KofamHitsDirFmt).read()) == hit_rows(
        search(sample_folder.iterdir(), database, tmp_path)
    )
    loose = {"threshold_scale": 0.3, "no_threshold_fallback": True}
    again = actions["assign_kos"](hits, **loose).assignments.view(pd.DataFrame)
    assert set(again["rule"]) == {"threshold", "no-threshold"}
    assert again.equals(
        actions["annotate_kos"](sequences, db, **loose).assignments.view(pd.DataFrame)
    )
    with pytest.raises(InputError, match="fast search"):
        actions["assign_kos"](whole.hits, **loose)


@pytest.mark.parametrize(
    ("semantic_type", "file", "sample_id"),
    [
        ("FeatureData[ProteinSequence]", "protein-sequences.fasta", "sequences"),
        ("FeatureData[Sequence]", "dna-sequences.fasta", "sequences"),
        ("GenomeData[Proteins]", "g.1.faa", "g.1"),
        ("GenomeData[Genes]", "soil/bin.fasta", "soil/bin"),
    ],
)
def test_q2_types_inputs(semantic_type, file, sample_id, actions, db, database, tmp_path):
    sequence = family_member(next(database.hmms()), random.Random(0))
    if "Protein" not in semantic_type:
        sequence = sequence.translate(
            str.maketrans(dict(zip(AMINO_ACIDS, CODONS.split(), strict=True)))
        )
    write_fasta(tmp_path / file, [("gene description", sequence)])
    results = actions["annotate_kos"](Artifact.import_data(semantic_type, str(tmp_path)), db)
    calls = results.assignments.view(pd.DataFrame)
    assert calls[["sample_id", "sequence_id", "KO"]].values.tolist() == [[sample_id, "gene", "KR"]]


@pytest.mark.parametrize("records", [[], [("p", "MKLVE")]])
def test_no_calls_is_a_result(records, actions, db, tmp_path):
    write_fasta(tmp_path / "blank.faa", records)
    results = actions["annotate_kos"](
        Artifact.import_data("GeneSets", str(tmp_path), "FastaFolder"), db
    )
    table = results.ko_table.view(biom.Table)
    assert (list(table.ids()), table.shape) == (["blank"], (0, 1))
    assert results.assignments.view(pd.DataFrame).empty


def test_filter_by_list_and_metadata(actions, db):
    metadata = Metadata(pd.DataFrame(index=pd.Index(["LuxC"], name="id")))
    [filtered] = actions["filter_kofam"](db, kos=["KR"], metadata=metadata)
    assert filtered.view(pd.DataFrame)["KO"].tolist() == ["KR", "LuxC"]


def test_fetch(actions, server, kofam_folder, database):
    publish(kofam_folder, server.folder)
    [fetched] = actions["fetch_kofam"](url=server.url)
    assert fetched.view(KofamDBDirFmt).read().identity == database.identity


def test_adding_samples(actions, sequences, db, sample_folder, tmp_path):
    shutil.copy(sample_folder / "1.10.fasta", tmp_path)
    first = Artifact.import_data("GeneSets", str(tmp_path), "FastaFolder")
    earlier = actions["annotate_kos"](first, db).hits
    added = actions["annotate_kos"](sequences, db, earlier)
    assert contents(added) == contents(actions["annotate_kos"](sequences, db))
    with pytest.raises(InputError, match="narrower search"):
        actions["annotate_kos"](sequences, db, earlier, search="exhaustive")
