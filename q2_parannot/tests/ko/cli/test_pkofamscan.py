import sys

import openpyxl
import pyarrow.parquet as pq
import pytest

from q2_parannot.tests.ko.support import calls, hit_rows, search
from q2_parannot.tests.support import run, write_fasta

FILES = ["hmm-hits.parquet", "sequence-metadata-map.parquet", "top-hits.xlsx"]


@pytest.fixture
def results(tmp_path):
    return tmp_path / "out/KEGG_annotations/final_results"


@pytest.fixture
def pkofamscan(sample_folder, kofam_folder, tmp_path):
    def pkofamscan(*flags, inputs=None, db=kofam_folder, status=0):
        inputs = inputs or sample_folder.iterdir()
        folders = ["-o", tmp_path / "out", "-db", db, "-d", tmp_path / "scratch"]
        return run("pkofamscan", "-i", *inputs, *folders, *flags, status=status)

    return pkofamscan


def workbook_rows(results):
    workbook = openpyxl.load_workbook(results / "top-hits.xlsx")
    return [(sheet.title, *row) for sheet in workbook for row in list(sheet.values)[1:]]


def as_rows(calls):
    return [(call["sample_id"], call["sequence_header"], call["KO"]) for call in calls]


def test_defaults_keep_all_hits_and_pick_top_hits(
    pkofamscan, results, sample_folder, database, tmp_path
):
    done = pkofamscan("-p", 2, "-t", 1, "-c", 7)
    assert "3 of 3 tasks done" in done.stderr
    assert sorted(path.name for path in results.iterdir()) == FILES
    assert list(results.parent.iterdir()) == [results]
    assert list((tmp_path / "scratch").iterdir()) == []
    expected = search(sample_folder.iterdir(), database, tmp_path)
    assert pq.read_table(results / FILES[0]).to_pylist() == hit_rows(expected)
    assert workbook_rows(results) == as_rows(calls(expected, rule="top-hit")) != []


@pytest.mark.parametrize(
    ("flags", "rule"),
    [
        (["--rule", "threshold"], {}),
        (["-s", 50, "-e", 1e-20], {"rule": "top-hit", "min_score": 50, "max_evalue": 1e-20}),
    ],
)
def test_fast_with_other_rules(flags, rule, pkofamscan, results, sample_folder, database, tmp_path):
    pkofamscan("--fast", *flags, inputs=[sample_folder], db=database.folder)
    expected = calls(search(sample_folder.iterdir(), database, tmp_path), **rule)
    assert workbook_rows(results) == as_rows(expected) != []


def test_earlier_results_go_only_when_asked_and_replaced(pkofamscan, results, tmp_path):
    results.mkdir(parents=True)
    (results / "earlier").touch()
    for flags in ([], ["-f", "no"], ["-f", "False"]):
        assert "give -f yes" in pkofamscan(*flags, status=1).stderr
    bad = write_fasta(tmp_path / "bad.faa", [("p", "MK-")])
    message = pkofamscan("-f", "yes", inputs=[bad], status=1).stderr
    assert "bad.faa, record 1 (p): '-' at position 3 is not an amino acid" in message
    assert "Traceback" not in message
    assert [path.name for path in results.parent.rglob("*")] == ["final_results", "earlier"]
    pkofamscan("-f", "yes")
    assert sorted(path.name for path in results.iterdir()) == FILES


def test_it_imports_no_qiime():
    check = "import sys, q2_parannot.ko.cli.pkofamscan; print(*sys.modules)"
    modules = run(sys.executable, "-c", check).stdout.split()
    assert "pyarrow" in modules
    assert not {"qiime2", "rachis", "q2_types", "parsl", "biom"} & set(modules)
