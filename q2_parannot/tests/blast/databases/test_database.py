import os
import shutil
import sys

import pytest
from msgspec.structs import replace

from q2_parannot.blast.databases.build import make_database
from q2_parannot.blast.databases.database import link_database
from q2_parannot.errors import InputError
from q2_parannot.files.fasta import SequenceFile
from q2_parannot.tests.blast.support import blast, preformat, rows, search, unsplit
from q2_parannot.tests.support import new_folder, run, write_fasta

COLUMNS = ["qseqid", "saccver", "evalue", "score"]


@pytest.fixture
def folder(protein, tmp_path):
    return shutil.copytree(protein.prefix.parent, tmp_path / "copy")


def test_a_link_copies_nothing(protein):
    assert [path.name for path in protein.linked.folder.iterdir()] == ["manifest.json"]
    assert len(protein.linked.layout().volumes) > 1
    assert replace(protein.linked.identity, sha256="") == replace(protein.built.identity, sha256="")


@pytest.mark.parametrize(
    "file", ["plain.01.psq", "plain.01.phr", "plain.01.pin", "plain.pdb", "plain.ptf"]
)
def test_an_unfinished_download_is_refused(file, folder):
    if ".01." in file:
        os.truncate(folder / file, (folder / file).stat().st_size - 3)
        with pytest.raises(InputError, match=f"{file} is cut short"):
            link_database(folder / "plain", new_folder(folder))
    (folder / file).unlink()
    with pytest.raises(InputError, match=f"{file} is missing"):
        link_database(folder / "plain", new_folder(folder))


def test_a_name_must_mean_one_database(folder, dna):
    with pytest.raises(InputError, match="There is no BLAST database named"):
        link_database(folder / "references.fa", new_folder(folder))
    preformat(folder, "plain", dna.references.path, True)
    with pytest.raises(InputError, match="Say which molecule"):
        link_database(folder / "plain", new_folder(folder))
    assert link_database(folder / "plain.nin", new_folder(folder), "nucleotide").nucleotide


def test_a_changed_database_is_refused_and_a_touched_one_is_not(folder, protein):
    database = link_database(folder / "plain", new_folder(folder))
    volume = folder / "plain.00.psq"
    before, content = volume.stat(), volume.read_bytes()
    volume.touch()
    assert rows(search(protein.query, database, folder), COLUMNS)
    volume.write_bytes(content[:50] + bytes([content[50] ^ 1]) + content[51:])
    os.utime(volume, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(InputError, match="has changed since it was linked"):
        search(protein.query, database, folder)
    volume.unlink()
    with pytest.raises(InputError, match="cannot be seen from this machine"):
        search(protein.query, database, folder)


@pytest.mark.parametrize(
    "limit", ["FIRST_OID 11\nLAST_OID 50", "TAXIDLIST taxa", "SEQIDLIST ids.bsl"]
)
def test_an_alias_keeps_its_own_limits(limit, folder, protein, taxdump):
    (folder / "taxa").write_text("562\n9606\n")
    (folder / "ids").write_text("".join(f"ref-{n}\n" for n in range(0, 70, 3)))
    blast("blastdb_aliastool", "-seqid_file_in", "ids", "-seqid_file_out", "ids.bsl", cwd=folder)
    (folder / "part.pal").write_text(f"TITLE part\r\nDBLIST plain\r\n{limit}\n")
    expected = unsplit("blastp", protein.query.path, folder / "part", COLUMNS)
    assert 0 < len(expected) < len(unsplit("blastp", protein.query.path, folder / "plain", COLUMNS))
    database = link_database(folder / "part", new_folder(folder))
    assert rows(search(protein.query, database, folder, shards=8), COLUMNS) == expected
    if "LIST" in limit:
        with pytest.raises(InputError, match="already limited by a list"):
            search(protein.query, database, folder, taxdump=taxdump, include=["2"])
        (folder / "outer.pal").write_text("DBLIST part\n")
        with pytest.raises(InputError, match="BLAST would ignore"):
            link_database(folder / "outer", new_folder(folder))


def test_an_alias_of_separate_databases_without_parsed_ids(protein, tmp_path):
    records = [(r.header, r.sequence.decode()) for r in protein.references.records()]
    for name, part in {"z": records[:30], "a": records[30:]}.items():
        preformat(tmp_path, name, write_fasta(tmp_path / "part.fa", part), False)
    (tmp_path / "both.pal").write_text('DBLIST "z" a\n')
    hits = search(
        protein.query, link_database(tmp_path / "both", new_folder(tmp_path)), tmp_path, shards=3
    )
    assert rows(hits, COLUMNS) == unsplit("blastp", protein.query.path, tmp_path / "both", COLUMNS)


@pytest.mark.parametrize(
    ("records", "taxids", "message"),
    [
        ([], None, "holds no sequences"),
        ([("a", "AC-GT")], None, r"record 1 \(a\): '-' at position 3 is not a nucleotide"),
        ([("a", "ACGT"), ("b", "ACGT")], {"a": "2"}, "no row for these sequences: b"),
        ([("a", "ACGT")], {"a": "E. coli"}, "The TaxID of a is 'E. coli'"),
        ([("a", "ACGT")], {"a": "2.5"}, "The TaxID of a is '2.5'"),
    ],
)
def test_bad_references_are_refused(records, taxids, message, tmp_path):
    with pytest.raises(InputError, match=message):
        make_database(
            SequenceFile(write_fasta(tmp_path / "a.fa", records), True),
            new_folder(tmp_path),
            taxids,
        )


def test_building_works_under_a_virtual_memory_cap(dna, tmp_path):
    script = """
import resource, sys
from pathlib import Path
from q2_parannot.blast.databases.build import SequenceFile, make_database
resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33))
print(make_database(SequenceFile(Path(sys.argv[1]), True), Path(sys.argv[2])).identity.sequences)
"""
    assert run(sys.executable, "-c", script, dna.references.path, tmp_path).stdout == "70\n"
