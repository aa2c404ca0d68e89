import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pyarrow.parquet as pq
import pytest

from q2_parannot.ko.cli.local_run import search_chunks
from q2_parannot.ko.cli.prepared import prepared_database
from q2_parannot.ko.inputs.gene_sets import GeneSetList, classify
from q2_parannot.ko.inputs.split import split_proteins
from q2_parannot.ko.kofam.folder import locate
from q2_parannot.tests.ko.support import calls, hit_rows, search
from q2_parannot.tests.support import flip_a_bit, new_folder, run, write_fasta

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
    top_hits = calls(expected, rule="top-hit")
    assert workbook_rows(results) == as_rows(top_hits) != []
    below = sum(call["score"] < (call["threshold"] or 0) for call in top_hits)
    assert f"KO calls: {len(top_hits)}," in done.stdout and f"not call: {below}." in done.stdout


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
    bad = write_fasta(tmp_path / "bad.faa", [("p", "MK7")])
    message = pkofamscan("-f", "yes", inputs=[bad], status=1).stderr
    assert "bad.faa, record 1 (p): '7' at position 3 is not an amino acid" in message
    assert "Traceback" not in message
    assert [path.name for path in results.parent.rglob("*")] == ["final_results", "earlier"]
    pkofamscan("-f", "yes")
    assert sorted(path.name for path in results.iterdir()) == FILES


def test_it_imports_no_qiime():
    check = "import sys, q2_parannot.ko.cli.pkofamscan; print(*sys.modules)"
    modules = run(sys.executable, "-c", check).stdout.split()
    assert "pyarrow" in modules
    assert not {"qiime2", "rachis", "q2_types", "parsl", "biom"} & set(modules)


def test_a_folder_is_prepared_once_until_it_changes(pkofamscan, kofam_folder, results, tmp_path):
    source, cache = shutil.copytree(kofam_folder, tmp_path / "kofam"), tmp_path / "cache"

    def again(*flags):
        return pkofamscan("--fast", "--rule", "threshold", "-f", "yes", *flags, db=source).stderr

    assert f"Preparing the database, once, in {cache}" in again("--cache_dir", cache)
    assert "Using the prepared database" in again("--cache_dir", cache)
    assert "KR" in {ko for *_, ko in workbook_rows(results)}
    (source / "ko_list").write_text((source / "ko_list").read_text().replace("120.00", "920.00"))
    assert "Preparing" in again("--cache_dir", cache)
    assert "KR" not in {ko for *_, ko in workbook_rows(results)}
    assert len(list(cache.rglob("manifest.json"))) == 1

    assert str(results.parent) in again("--no_cache")
    assert list(results.parent.iterdir()) == [results]
    assert os.environ["XDG_CACHE_HOME"] in again()


def test_runs_at_once_share_a_database_that_stays_while_in_use(kofam_folder, tmp_path, capsys):
    source, cache = shutil.copytree(kofam_folder, tmp_path / "kofam"), tmp_path / "cache"

    def folder(_):
        with prepared_database(locate(source), cache) as database:
            return database.folder

    with ThreadPoolExecutor(3) as pool:
        [first] = set(pool.map(folder, range(3)))
    assert capsys.readouterr().err.count("Preparing") == 1
    with prepared_database(locate(source), cache):
        os.utime(source / "ko_list", ns=(0, 0))
        assert folder(0) != first and first.exists()
    folder(0)
    assert not first.exists()


def test_a_damaged_kept_chunk_is_searched_again(sample_folder, database, tmp_path, capsys):
    samples = GeneSetList(map(classify, sample_folder.iterdir()))
    _, chunks = split_proteins(samples, 11, 12, lambda: new_folder(tmp_path))
    job = chunks, database, 9, None, new_folder(tmp_path), 1, 1
    first, _ = search_chunks(*job)
    expected = hit_rows(first)
    flip_a_bit(first.folder / "exact-scores.float32")
    assert hit_rows(search_chunks(*job)[0]) == expected
    assert "2 of 2 tasks done (1 reused)" in capsys.readouterr().err
