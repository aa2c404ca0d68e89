"""Databases whose files come from several builds. No program of BLAST is run on a mixed one."""

import re
import shutil

import pytest

from q2_parannot.blast.databases.layout import read_layout
from q2_parannot.errors import InputError
from q2_parannot.tests.blast.support import preformat, protein_families
from q2_parannot.tests.support import new_folder, write_fasta

REFERENCES = [(f"ref-{n}", protein) for n, protein in enumerate(protein_families()[0])]


def build(folder, name="db", version=5, records=REFERENCES, year=2020, title="proteins"):
    """Build a database of several volumes, dated as if in that year."""
    fasta = write_fasta(folder / "in.fa", records)
    flags = ["-max_file_sz", "8KB", "-blastdb_version", version, "-title", title]
    prefix = preformat(folder, name, fasta, False, None, *flags)
    for index in folder.glob(f"{name}*.pin"):
        dated = re.sub(rb"\d{4}(  +\d+):\d\d", rb"%d\1:00" % year, index.read_bytes(), count=1)
        index.write_bytes(dated)
    return prefix


def copy(source, pattern, target):
    for file in source.parent.glob(pattern):
        shutil.copy(file, target.parent)


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("change", [{"year": 2021}, {"title": "others"}])
def test_a_volume_of_another_build_is_refused(version, change, tmp_path):
    prefix = build(tmp_path, version=version)
    assert len(read_layout(prefix, False).volumes) == 3
    copy(build(new_folder(tmp_path), version=version, **change), "db.01.*", prefix)
    with pytest.raises(InputError, match=r"not of one build: .*db.00.pin .*2020.* and db.01.pin"):
        read_layout(prefix, False)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("db.p[dot]?", "db.pot is for 75 sequences, and there are 70 in db.00.pin"),
        ("db.02.psq", "db.02.psq is larger than db.02.pin says"),
        ("db.02.*", "db.pot is for 70 sequences, and there are 75"),
    ],
)
def test_files_of_a_larger_build_of_the_same_date_are_refused(files, message, tmp_path):
    prefix = build(tmp_path)
    more = [*REFERENCES, *((f"new-{n}", "MKLV") for n in range(5))]
    copy(build(new_folder(tmp_path), records=more), files, prefix)
    with pytest.raises(InputError, match=message):
        read_layout(prefix, False)


def test_a_repeated_or_unlisted_volume_is_refused(tmp_path):
    prefix = build(tmp_path)
    (tmp_path / "db.pal").write_text("DBLIST db.00 db.01\n")
    with pytest.raises(InputError, match=r"db\.pot is for 70 sequences"):
        read_layout(prefix, False)
    for file in list(tmp_path.glob("db.00.*")):
        shutil.copy(file, tmp_path / file.name.replace("00", "01"))
    with pytest.raises(InputError, match=r"db.00.pin, .*db.01.pin are the same volume"):
        read_layout(prefix, False)


@pytest.mark.parametrize("version", [4, 5])
def test_an_alias_may_join_separate_builds_or_take_some_volumes(version, tmp_path):
    build(tmp_path, "old", version)
    build(tmp_path, "new", version, year=2021)
    for year in (2022, 2023):
        build(tmp_path, f"extra.{year}", version, REFERENCES[:3], year)
    for members, count in {"old new": 6, "old.01 new.00": 2, "extra.2022 extra.2023": 2}.items():
        (tmp_path / "mine.pal").write_text(f"DBLIST {members}\n")
        assert len(read_layout(tmp_path / "mine", False).volumes) == count
