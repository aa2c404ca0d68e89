import csv
import io
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyhmmer.plan7 import HMMFile

from q2_parannot.errors import InputError
from q2_parannot.ko.kofam.database import KofamDatabase
from q2_parannot.ko.kofam.folder import import_kofam
from q2_parannot.ko.kofam.ko_list import KO, read_ko_list
from q2_parannot.ko.kofam.subset import filter_database
from q2_parannot.ko.rules import SearchDepth
from q2_parannot.tests.ko.support import hit_rows, search
from q2_parannot.tests.support import new_folder


@pytest.fixture
def source(kofam_folder, tmp_path):
    return shutil.copytree(kofam_folder, tmp_path / "source")


def edit(path, change):
    path.write_bytes(change(path.read_bytes()))


kos = st.builds(
    KO,
    st.integers(0, 99999).map("K{:05}".format),
    st.none() | st.integers(0, 900_000).map(lambda n: n / 100),
    st.sampled_from(["full", "domain"]),
    st.text("ab é,;'\"[]", max_size=20).map(str.strip),
)


@given(
    kos=st.lists(kos, max_size=5, unique_by=lambda ko: ko.name),
    separator=st.sampled_from("\t,;"),
    newline=st.sampled_from(["\n", "\r\n", "\n\n", "\r\n \r\n"]),
    opening=st.sampled_from(["", "\ufeff", "KOfam thresholds\n\n"]),
    decimal=st.sampled_from(".,"),
    case=st.sampled_from([str.lower, str.upper]),
)
def test_ko_list_as_spreadsheets_save_it(
    tmp_path_factory, kos, separator, newline, opening, decimal, case
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=newline)
    writer.writerow(map(case, ["knum", "threshold", "score_type", "nseq", "definition", "13th"]))
    for name, threshold, score_type, definition in kos:
        number = "-" if threshold is None else f"{threshold:.2f}".replace(".", decimal)
        writer.writerow([name + " ", number, case(score_type), 7, definition, "extra"])
    writer.writerow([""] * 6)
    path = new_folder(tmp_path_factory.getbasetemp()) / "ko_list"
    path.write_bytes((opening + text.getvalue()).encode())
    assert read_ko_list(path) == kos


def test_the_real_ko_list(real_kofam_folder):
    kos = {ko.name: ko for ko in read_ko_list(real_kofam_folder / "ko_list")}
    assert len(kos) == 26_831
    assert sum(ko.threshold is None for ko in kos.values()) == 1806
    assert sum(ko.score_type == "domain" for ko in kos.values()) == 8382
    assert [n for n, ko in kos.items() if '"' in ko.definition] == [
        "K00984",
        "K03042",
        "K03045",
        "K10673",
    ]


def test_kos_that_cannot_be_assessed_are_reported(kofam_folder, tmp_path, caplog):
    kos = import_kofam(kofam_folder, tmp_path).kos.to_pylist()
    assert "1 of 15 listed KOs have no profile and cannot be found: K99999" in caplog.text
    assert [(ko["KO"], ko["has_profile"]) for ko in kos if not ko["assessable"]] == [
        ("K99999", False),
        ("Thioesterase", True),
    ]


def test_the_checksum_follows_content_not_form(source, database, tmp_path):
    def checksum():
        return import_kofam(source, new_folder(tmp_path)).identity.sha256

    edit(
        source / "ko_list",
        lambda text: (
            b"\xef\xbb\xbf" + text.replace(b"\nKR\t", b"\nkr\t").replace(b"\n", b" \r\n\r\n")
        ),
    )
    edit(source / "profiles/KR.hmm", lambda text: text.replace(b"\n", b"\r\n"))
    (source / "profiles/PF02826.hmm").rename(source / "profiles/any name.hmm")
    (source / "profiles/README").write_text("ignored")
    seen = [checksum()]
    assert seen == [database.identity.sha256]
    edit(source / "ko_list", lambda text: text.replace(b"120.00", b"120.01"))
    seen.append(checksum())
    edit(source / "profiles/KR.hmm", lambda text: text.replace(b"2.51604", b"2.51605", 1))
    assert checksum() not in seen
    assert len(set(seen)) == 2


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("profiles/KR.hmm", lambda text: text[:9000], "KR.hmm is damaged: it is not a whole"),
        ("profiles/KR.hmm", lambda text: b"", "KR.hmm is damaged: it is not a whole"),
        (
            "profiles/KR.hmm",
            lambda text: text[:9000] + text[-9000:],
            "KR.hmm is damaged: Invalid format",
        ),
        (
            "profiles/KR.hmm",
            lambda text: text.replace(b"2.51604", b"0.10000"),
            "KR.hmm is damaged: its probabilities",
        ),
        (
            "profiles/KR.hmm",
            lambda text: text.replace(b"STATS", b"#TATS"),
            "KR.hmm is damaged: KR has no STATS",
        ),
        (
            "profiles/KR.hmm",
            lambda text: text.replace(b"NAME  KR", b"NAME  LuxC"),
            "LuxC is in .* again",
        ),
        ("profiles/some.hal", lambda text: text + b"K1.hmm\n", "not in the folder: K1.hmm"),
        (
            "ko_list",
            lambda text: text.replace(b"\nKR\t", b"\nKS\t"),
            "no row for these profiles: KR",
        ),
        ("ko_list", lambda text: text.replace(b"120.00", b"1,200"), "line 2: the threshold of KR"),
        ("ko_list", lambda text: text.replace(b"domain", b"dom"), "line 3: the score type of LuxC"),
        ("ko_list", lambda text: text + b"KR\t5\tfull\tx\n", "KR is listed twice"),
        ("ko_list", lambda text: text.replace(b"domain", b""), "LuxC has a blank"),
        ("ko_list", lambda text: text + b"K1\t5", "line 17: 2 fields"),
        ("ko_list", lambda text: text.partition(b"\n")[2], "no tab-separated header"),
    ],
)
def test_a_faulty_folder_is_refused(source, tmp_path, file, change, message):
    edit(source / file, change)
    with pytest.raises(InputError, match=message):
        import_kofam(source, new_folder(tmp_path))


@pytest.mark.parametrize(
    ("profile_set", "names", "kept"),
    [
        ("some.hal", None, {"KR", "LuxC"}),
        (None, ["ko:kr", "K99999"], {"KR"}),
        ("some", ["LuxC", "Thioesterase"], {"LuxC"}),
    ],
)
def test_a_filtered_database_gives_the_same_hits(
    profile_set, names, kept, database, sample_folder, tmp_path
):
    filtered = filter_database(database, new_folder(tmp_path), profile_set, names)
    assert filtered.identity != database.identity
    whole, part = (
        hit_rows(search(sample_folder.iterdir(), db, tmp_path)) for db in (database, filtered)
    )
    assert part == [row for row in whole if row["KO"] in kept] != []


@pytest.mark.parametrize(
    ("profile_set", "names", "message"),
    [
        (None, [], "Say what to keep"),
        ("prokaryote", None, "no set 'prokaryote'. It has: some"),
        (None, ["KR", "K1"], "not in this database's ko_list: K1"),
        (None, ["K99999"], "None of the chosen KOs has a profile"),
    ],
)
def test_an_impossible_filter_is_refused(profile_set, names, message, database, tmp_path):
    with pytest.raises(InputError, match=message):
        filter_database(database, tmp_path, profile_set, names)


def test_a_stored_profile_is_to_hmmer_what_its_text_was(kofam_folder, database):
    files = sorted(kofam_folder.glob("profiles/*.hmm"))
    texts = (hmm for path in files for hmm in HMMFile(str(path)))
    for both in zip(database.hmms(), texts, strict=True):
        ours, theirs = (hmm.to_profile().to_optimized() for hmm in both)
        for part in ("rfv", "tfv", "rbv", "compositions"):
            assert np.array_equal(getattr(ours, part), getattr(theirs, part))
        assert ours.evalue_parameters == theirs.evalue_parameters
    assert sum(database.manifest["files"].values()) < 160 * len(database.node_scores)


@pytest.mark.parametrize("name", ["models.float32", "prefilter-scores.int8"])
@pytest.mark.parametrize("depth", [None, SearchDepth()])
def test_a_damaged_database_is_refused_by_file(name, depth, sample_folder, database, tmp_path):
    copy = shutil.copytree(database.folder, tmp_path / "copy")
    with (copy / name).open("r+b") as file:
        file.seek(4096)
        file.write(bytes(4096))
    with pytest.raises(InputError, match=f"damaged.*{name}|{name} is damaged"):
        search(sample_folder.iterdir(), KofamDatabase(copy), tmp_path, depth)
