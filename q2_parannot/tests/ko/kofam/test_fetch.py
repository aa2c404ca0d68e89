import gzip
import shutil
import tarfile

import pytest
from msgspec.structs import replace

from q2_parannot.errors import InputError, RunError
from q2_parannot.ko.kofam.folder import fetch_kofam, import_kofam
from q2_parannot.tests.support import new_folder


def publish(kofam_folder, folder):
    (folder / "ko_list.gz").write_bytes(gzip.compress((kofam_folder / "ko_list").read_bytes()))
    with tarfile.open(folder / "profiles.tar.gz", "w:gz", compresslevel=1) as tar:
        tar.add(kofam_folder / "profiles", "profiles")
    return folder


@pytest.fixture
def source(kofam_folder, tmp_path):
    return shutil.copytree(kofam_folder, tmp_path / "source")


def serve(source, mirror, prefix=""):
    for file in publish(source, new_folder(source.parent)).iterdir():
        mirror.files[prefix + file.name] = file.read_bytes()


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_release_arrives_over_dropped_connections(mirror, source, database, tmp_path, capfd):
    serve(source, mirror, "archives/2024-10-01/")
    mirror.cut = 20_000
    fetched = fetch_kofam(new_folder(tmp_path), "2024-10-01", mirror.url + "/")
    assert fetched.identity == replace(database.identity, release="2024-10-01")
    assert len(mirror.sent) > 10 and mirror.kept() == []
    assert "100%" in capfd.readouterr().err


def test_a_failed_import_costs_no_second_download(mirror, source, database, tmp_path):
    serve(source, mirror)
    whole, mirror.files["ko_list.gz"] = (
        mirror.files["ko_list.gz"],
        gzip.compress(b"knum\tthreshold\tscore_type\tdefinition\nKR\t1\tfull\tx\n"),
    )
    with pytest.raises(InputError, match=r"no row for these profiles.* is kept for the next run"):
        fetch_kofam(new_folder(tmp_path), None, mirror.url)
    mirror.files["ko_list.gz"], mirror.sent = whole, []
    assert fetch_kofam(new_folder(tmp_path), None, mirror.url).identity == database.identity
    assert [length for name, _, length in mirror.sent if name == "profiles.tar.gz"] == [1]


def test_a_damaged_archive_is_not_kept(mirror, source, tmp_path):
    serve(source, mirror)
    mirror.files["profiles.tar.gz"] = mirror.files["profiles.tar.gz"][:50_000]
    with pytest.raises(InputError, match=r"profiles\.tar\.gz is damaged"):
        fetch_kofam(new_folder(tmp_path), None, mirror.url)
    assert mirror.kept() == []


def test_room_for_the_import_is_checked_first(mirror, source, tmp_path):
    serve(source, mirror)
    mirror.claimed["profiles.tar.gz"] = shutil.disk_usage(tmp_path).free // 2
    with pytest.raises(RunError, match=r"profiles\.tar\.gz needs about"):
        fetch_kofam(new_folder(tmp_path), None, mirror.url)
    assert [path.name for path in mirror.kept()] == ["ko_list.gz"]


def test_releases_are_not_mixed(mirror, source, tmp_path):
    serve(source, mirror)
    edit(source / "ko_list", "120.00", "130.00")
    mirror.before = lambda name: name == "profiles.tar.gz" and serve(source, mirror)
    with pytest.raises(InputError, match="changed during the download"):
        fetch_kofam(new_folder(tmp_path), None, mirror.url)


def test_strays_do_not_stop_a_fetch(mirror, source, tmp_path, caplog):
    edit(source / "ko_list", "\nKR\t", "\nKS\t")
    edit(source / "profiles/some.hal", "KR.hmm\n", "KR.hmm\nK1.hmm\n")
    serve(source, mirror)
    fetched = fetch_kofam(new_folder(tmp_path), None, mirror.url)
    [stray] = (ko for ko in fetched.kos.to_pylist() if ko["KO"] == "KR")
    assert (stray["assessable"], stray["definition"]) == (False, "not in ko_list")
    assert fetched.profile_sets == {"some": ["KR", "LuxC"]}
    assert "profiles: KR." in caplog.text and "archive: K1.hmm." in caplog.text
    # Files that the user put together may be of two releases.
    with pytest.raises(InputError, match="no row for these profiles: KR"):
        import_kofam(publish(source, new_folder(tmp_path)), new_folder(tmp_path))


def test_an_archive_gives_what_its_folder_gives(source, database, tmp_path):
    (source / "profiles/old").mkdir()
    edit(shutil.copy(source / "profiles/KR.hmm", source / "profiles/old/KR.hmm"), "51604", "51605")
    (source / "profiles/PF02826.hmm").rename(source / "profiles/PF02826.HMM")
    for form in (source, publish(source, new_folder(tmp_path))):
        assert import_kofam(form, new_folder(tmp_path)).identity == database.identity
