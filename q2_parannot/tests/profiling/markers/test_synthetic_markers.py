"""Invented markers and reads, against MetaPhlAn's own output. See synthetic/README.md."""

import filecmp
import gzip
import re
import shutil
from pathlib import Path

import biom
import pandas as pd
import pytest
from qiime2 import Artifact, Metadata
from qiime2.sdk import PluginManager

from q2_parannot.errors import InputError
from q2_parannot.framework.formats import ParannotTSV
from q2_parannot.tests.profiling.support import table_rows
from q2_parannot.tests.support import neighbour, new_folder, run

pytestmark = pytest.mark.plugin
FOLDER = Path(__file__).with_name("synthetic")
SAMPLES = ["foreign", "mixed", "pure", "sparse"]
SPECIES = r"\|s__\w+$|^UNCLASSIFIED$"
OPTIONS = {  # of MetaPhlAn 4.0.4
    "default": {},
    "unclassified": {"estimate_unclassified": True},
    "avoid_disqm": {"avoid_disqm": True},
    "lenient": {"min_read_length": 0, "min_mapq": 2},
}


@pytest.fixture(scope="module")
def db():
    return Artifact.import_data("MarkerDB", str(FOLDER / "db"), "MarkerFolder")


def all_reads(folder):
    listing = folder / "reads.list"
    listing.write_text("".join(f"{s}\t{s}\t{FOLDER}/reads/{s}.fastq.gz\n" for s in SAMPLES))
    return Artifact.import_data(
        "SampleData[SequencesWithQuality]", str(listing), "SoapMetaSFastqList"
    )


@pytest.fixture(scope="module")
def default(actions, db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic-markers")
    fasta = folder / "markers.fna"
    fasta.write_bytes(gzip.decompress((FOLDER / "markers.fna.gz").read_bytes()))
    markers = Artifact.import_data("FeatureData[Sequence]", str(fasta))
    index = actions["build_read_index"](markers).index
    return actions["profile_markers"](reads=all_reads(folder), index=index, db=db, chunk_size=400)


def expected(sample, options, column=2):
    rows = table_rows(FOLDER / f"expected/{sample}.{options}.tsv")
    values = {re.sub("(?i)^un(known|classified)$", "UNCLASSIFIED", r[0]): r[column] for r in rows}
    return {name: float(value) for name, value in values.items() if float(value) > 0}


def nonzero(values):
    return {name: value for name, value in values.items() if value}


def assert_profiles_are_metaphlans(results, options):
    # It rounds twice, so the fifth decimal can be off by one.
    tolerance = 1.0001e-5 if options in ("unclassified", "4.2") else 0.5001e-5
    export = results.stats.view(PluginManager().formats["ParannotMetaphlanTable"].format)
    every_rank = pd.read_csv(str(export), sep="\t", skiprows=1, index_col=0)
    species = 100 * results.relative_abundance.view(pd.DataFrame).T
    species = species.rename({"unclassified": "UNCLASSIFIED"})
    for sample in SAMPLES:
        theirs = expected(sample, options)
        assert nonzero(every_rank[sample]) == pytest.approx(theirs, abs=tolerance), sample
        theirs = {name: value for name, value in theirs.items() if re.search(SPECIES, name)}
        assert nonzero(species[sample]) == pytest.approx(theirs, abs=tolerance), sample


def assert_reads_are_metaphlans(actions, stats, release, ranks):
    tables = (actions["estimate_taxon_reads"](stats, rank).table for rank in ranks)
    ours = pd.concat(table.view(pd.DataFrame).T for table in tables)
    ours = ours[~ours.index.duplicated()].rename({"unclassified": "UNCLASSIFIED"})
    letters = "".join("t" if rank == "strain" else rank[0] for rank in ranks)
    for sample in SAMPLES:
        theirs = expected(sample, release, column=4)
        theirs = {n: v for n, v in theirs.items() if re.search(rf"\b[{letters}]__\w+$|^UN", n)}
        if (release, sample) in (("3.1", "foreign"), ("3.1", "pure")):  # it prints 0 for these
            theirs = {"UNCLASSIFIED": {"foreign": 20, "pure": 29}[sample]}
        assert nonzero(ours[sample]) == theirs, sample


def test_default_profiles_and_estimated_reads_are_those_of_4_2(default, actions):
    assert_profiles_are_metaphlans(default, "4.2")
    assert_reads_are_metaphlans(actions, default.stats, "4.2", ["kingdom", "species", "strain"])


def test_version_3_with_its_unknown_share(default, actions):
    db = Artifact.import_data("MarkerDB", str(FOLDER / "db3"), "MarkerFolder")
    results = actions["profile_marker_hits"](default.hits, db, estimate_unclassified=True)
    assert_profiles_are_metaphlans(results, "3.1")
    assert_reads_are_metaphlans(actions, results.stats, "3.1", ["genus", "species"])
    with pytest.raises(InputError, match="metaphlan_release is only for one of version 4"):
        actions["profile_marker_hits"](default.hits, db, metaphlan_release="4.2")


def test_the_earlier_default_has_a_flag(default, actions, db):
    results = actions["profile_marker_hits"](default.hits, db, estimate_unclassified=False)
    assert_profiles_are_metaphlans(results, "default")


def test_mapping_files_give_the_same_profiles(actions, db):
    hits = Artifact.import_data(
        "ParannotReadHits", str(FOLDER / "mappings"), "MetaphlanMappingFolder"
    )
    results = actions["profile_marker_hits"](hits, db)
    assert_profiles_are_metaphlans(results, "4.2")
    assert results.stats.view(pd.DataFrame)["reads"].tolist()[:3] == [20, 645, 29]
    actions["summarize_profiles"](results.stats)
    for asked in ({"min_mapq": 0}, {"min_read_length": 0}, {"min_alignment_length": 50}):
        with pytest.raises(InputError, match=f"so {next(iter(asked))} cannot be applied"):
            actions["profile_marker_hits"](hits, db, **asked)


def test_metaphlans_folder_imports_as_it_is_installed(default, actions, tmp_path):
    markers = gzip.decompress((FOLDER / "markers.fna.gz").read_bytes()).decode()
    viruses = "".join(f">VDB|0001|M1-c0\n{bases * 40}\n" for bases in ("ACGGTCA", "TTGACCA"))
    (tmp_path / "all.fna").write_text(markers.replace("SGB1_m07", "SGB1_m07/1 more") + viruses)
    folder = new_folder(tmp_path)
    run("bowtie2-build", "--large-index", tmp_path / "all.fna", folder / "mpa_vJan99")
    shutil.copy(FOLDER / "db/synthetic.pkl", folder / "mpa_vJan99.pkl")
    (folder / "mpa_vJan99_VSG.fna").write_text(viruses)
    (folder / "mpa_vJan99_VINFO.csv").write_text("M-Group/Cluster\tgenomeName\n")
    (folder / "mpa_latest").write_text("mpa_vJan99")
    db, index = (
        Artifact.import_data(kind, str(folder), "MarkerFolder")
        for kind in ("MarkerDB", "ParannotReadIndex")
    )
    assert_profiles_are_metaphlans(
        actions["profile_markers"](all_reads(tmp_path), index, db), "4.2"
    )
    index.export_data(tmp_path / "index")
    assert filecmp.cmp(folder / "mpa_vJan99.1.bt2l", tmp_path / "index/reference.1.bt2l", False)


def test_estimated_reads_suit_q2_taxa(default, actions, tmp_path):
    table, taxonomy = actions["estimate_taxon_reads"](default.stats)
    taxa = neighbour("taxa")
    kingdoms = taxa["collapse"](table, taxonomy, 1).collapsed_table.view(pd.DataFrame)
    assert kingdoms.loc["mixed"].to_dict() == {
        "k__Archaea": 27,
        "k__Bacteria": 458,
        "Unassigned": 160,
    }
    taxa["barplot"](table, taxonomy).visualization.export_data(tmp_path)
    assert "s__Alpha_una" in (tmp_path / "level-7.csv").read_text()
    table.export_data(tmp_path)
    assert "not counts" in biom.load_table(str(tmp_path / "feature-table.biom")).table_id


def test_the_database_is_a_table(db):
    row = db.view(Metadata).to_dataframe().loc["SGB6_m00"]
    assert row["clade"].endswith("s__Gamma_calida|t__SGB6") and row["shared_with"] == 2
    assert len(table_rows(Path(str(tsv := db.view(ParannotTSV))))) == 1 + 66, tsv


@pytest.mark.parametrize("options", OPTIONS)
def test_profiles_under_other_options(options, actions, default, db):
    results = actions["profile_marker_hits"](
        hits=default.hits, db=db, metaphlan_release="4.0", **OPTIONS[options]
    )
    assert_profiles_are_metaphlans(results, options)


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_same_reads_are_counted(sample, default):
    counts = default.marker_counts.view(pd.DataFrame).loc[sample]
    assert nonzero(counts) == expected(sample, "counts", column=1)
    fates = default.stats.view(Metadata).to_dataframe().loc[sample]
    comments = (FOLDER / f"expected/{sample}.default.tsv").read_text().splitlines()
    assert f"#{fates['reads'] - fates['too_short']:.0f} reads processed" in comments
    if sample in ("mixed", "sparse"):
        assert fates[["too_short", "unaligned", "low_mapq"]].min() >= 12
