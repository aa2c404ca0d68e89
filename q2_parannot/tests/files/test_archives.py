import io
import tarfile

import pytest

from q2_parannot.errors import InputError
from q2_parannot.files.archives import main_folder, unpack


def packed(*members, compresslevel=9):
    """Make an archive of names with their content, or with a kind of link and its target."""
    with tarfile.open(
        fileobj=(file := io.BytesIO()), mode="w:gz", compresslevel=compresslevel
    ) as tar:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
            else:
                member.type, member.linkname = content
                tar.addfile(member)
    return file.getvalue()


def unpacked(content, tmp_path):
    (archive := tmp_path / "a.tar.gz").write_bytes(content)
    unpack(archive, folder := tmp_path / "out", lambda name: name.endswith(".hmm"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}


def test_paths_are_kept_and_links_become_copies(tmp_path):
    content = packed(
        ("./p/a.hmm", b"new"),
        ("p/old/a.hmm", b"old"),
        ("p/soft.hmm", (tarfile.SYMTYPE, "old/a.hmm")),
        ("p/hard.hmm", (tarfile.LNKTYPE, "./p/a.hmm")),
        ("p/._a.hmm", b"from macOS"),
        ("p/read.me", b"unwanted"),
    )
    assert unpacked(content, tmp_path) == {
        "p/a.hmm": b"new",
        "p/old/a.hmm": b"old",
        "p/soft.hmm": b"old",
        "p/hard.hmm": b"new",
    }


def test_nothing_lands_outside_the_folder(tmp_path):
    content = packed(
        ("up", (tarfile.SYMTYPE, str(tmp_path))), ("up/a.hmm", b"1"), (f"{tmp_path}/b.hmm", b"2")
    )
    assert unpacked(content, tmp_path) == {"up/a.hmm": b"1", f"{tmp_path}/b.hmm"[1:]: b"2"}
    assert not list(tmp_path.glob("*.hmm"))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ([("p/../../a.hmm", b"")], "could lead out of the archive"),
        ([("a.hmm", b"1"), ("./a.hmm", b"2")], "a.hmm clashes with an earlier file"),
        ([("a.hmm", b"1"), ("a.hmm/b/c.hmm", b"2")], "c.hmm clashes with an earlier file"),
        ([("a.hmm", (tarfile.SYMTYPE, "../a.tar.gz"))], "a.hmm is neither a file nor a link"),
        ([("a.hmm", (tarfile.SYMTYPE, "a.hmm"))], "a.hmm is neither a file nor a link"),
    ],
)
def test_an_unusable_member_is_refused(members, message, tmp_path):
    with pytest.raises(InputError, match=message):
        unpacked(packed(*members), tmp_path)
    assert not list(tmp_path.glob("*.hmm"))


@pytest.mark.parametrize(
    "change", [lambda c: c.replace(b"2.516", b"2.517"), lambda c: c[:-4], lambda c: b"<html>"]
)
def test_damage_is_noticed(change, tmp_path):
    with pytest.raises(InputError, match=r"a\.tar\.gz is damaged"):
        unpacked(change(packed(("a.hmm", b"2.516"), compresslevel=0)), tmp_path)


def test_two_folders_that_could_be_meant_are_refused(tmp_path):
    unpacked(packed(("2023/a.hmm", b""), ("2024/a.hmm", b"")), tmp_path)
    with pytest.raises(InputError, match=r"several folders .*\(2023, 2024\)"):
        main_folder(tmp_path / "a.tar.gz", tmp_path / "out", lambda name: name == "a.hmm")
