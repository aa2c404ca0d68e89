import pytest

from q2_parannot.errors import InputError
from q2_parannot.files.stored import StoredFolder


class Notes(StoredFolder):
    FORMAT = "notes"
    VERSION = 1


class FutureNotes(Notes):
    VERSION = 2


def test_a_later_format_version_is_refused(tmp_path):
    FutureNotes.finish(tmp_path)
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
        Notes(tmp_path)


def test_a_cut_file_is_noticed(tmp_path):
    (tmp_path / "page").write_text("whole")
    assert Notes.finish(tmp_path, pages=1).manifest["pages"] == 1
    (tmp_path / "page").write_text("cut")
    with pytest.raises(InputError, match="Missing or changed: page"):
        Notes(tmp_path)


def test_an_unfinished_folder_does_not_open(tmp_path):
    with pytest.raises(InputError, match="no readable manifest"):
        Notes(tmp_path)
