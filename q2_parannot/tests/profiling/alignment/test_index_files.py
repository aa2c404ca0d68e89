import json
import os
import random
import re
import shutil

import pytest

from q2_parannot.errors import InputError
from q2_parannot.profiling.alignment.index import IndexSource, ReadIndex, build_index
from q2_parannot.tests.support import new_folder, run, write_fasta


def built(folder, length, *flags):
    rng = random.Random(length)
    bases = "".join(rng.choices("ACGT", k=length))
    records = [("a", bases), ("unknown", "N" * 9), ("b gapped", f"NN{bases[:70]}NRN{bases[9:50]}N")]
    fasta = write_fasta(folder / "genes.fa", records)
    run("bowtie2-build", "--ftabchars", 4, *flags, fasta, folder / "mine")
    return folder


@pytest.fixture(scope="module", params=["", "--large-index --offrate 2"])
def flags(request):
    return request.param.split()


@pytest.fixture(scope="module")
def whole(flags, tmp_path_factory):
    return built(tmp_path_factory.mktemp("index"), 1001, *flags)


@pytest.mark.parametrize("part", ["1", "2", "3", "4", "rev.1", "rev.2"])
def test_a_cut_file_is_refused_by_name(part, whole, tmp_path):
    given = shutil.copytree(whole, tmp_path / "given")
    [file] = given.glob(f"mine.{part}.bt2*")
    size = file.stat().st_size
    for kept in (size - 1, size - 2, size - 12, size // 2, 6, 1):
        os.truncate(file, kept)
        with pytest.raises(InputError, match=f"{re.escape(file.name)} is cut short"):
            build_index(IndexSource(given), new_folder(tmp_path))


def test_a_file_of_another_index_is_refused(whole, flags, tmp_path):
    other = built(new_folder(tmp_path), 2000, *flags)
    for part, problem in {"rev.1": "is not of the same build", "4": "is too long"}.items():
        given = shutil.copytree(whole, tmp_path / part)
        [file] = other.glob(f"mine.{part}.bt2*")
        shutil.copy(file, given)
        with pytest.raises(InputError, match=f"{file.name} {problem}"):
            build_index(IndexSource(given), new_folder(tmp_path))


def test_an_index_that_was_stored_cut_is_refused(whole, tmp_path):
    folder = build_index(IndexSource(whole), new_folder(tmp_path)).folder
    [file] = folder.glob("*.rev.1.*")
    os.truncate(file, 500)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"][file.name] = 500
    del manifest["xxh3"]  # as release 0.1 stored it
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=f"{file.name} is cut short"):
        ReadIndex(folder)
