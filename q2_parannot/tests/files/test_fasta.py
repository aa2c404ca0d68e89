import bz2
import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from q2_parannot.errors import InputError
from q2_parannot.files.fasta import LONGEST_RECORD, SequenceFile, read_fasta
from q2_parannot.files.text import LONGEST_LINE, read_lines
from q2_parannot.tests.support import new_folder

headers = st.text('abXé中>#=" \t|', min_size=1).map(str.strip).filter(bool)
records = st.lists(st.tuples(headers, st.text("ACDEFGHIKX*", min_size=1, max_size=200)), max_size=6)


@given(
    records=records,
    newline=st.sampled_from(["\n", "\r\n", "\r", " \n", "\n\n", "\t\r\n \r\n"]),
    width=st.integers(1, 80),
    case=st.sampled_from([str.lower, str.upper]),
    mark=st.sampled_from(["", "\ufeff"]),
    compress=st.sampled_from([bytes, gzip.compress, bz2.compress, lzma.compress]),
    trim=st.booleans(),
)
def test_records_do_not_depend_on_how_the_file_was_saved(
    tmp_path_factory, records, newline, width, case, mark, compress, trim
):
    text = ""
    for header, sequence in records:
        lines = [case(sequence[i : i + width]) for i in range(0, len(sequence), width)]
        text += newline.join([f"{mark}>{header}", *lines, ""])
    path = new_folder(tmp_path_factory.getbasetemp()) / "any name"
    path.write_bytes(compress((text.rstrip() if trim else text).encode()))
    assert [(r.header, r.sequence.decode()) for r in read_fasta(path)] == records


def test_a_header_in_another_encoding_loses_nothing(tmp_path):
    (tmp_path / "a").write_bytes(">p1 protéine\nMK\n".encode("cp1252"))
    assert list(read_fasta(tmp_path / "a")) == [(1, r"p1 prot\xe9ine", b"MK")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b">a\nMK\n>b\n>c\nMK\n", r"record 2 \(b\): there is no sequence"),
        (b">a\nMK\n>\nMK\n", "line 3: record 2 needs a name"),
        (b"@read\nACGT\n+\nIIII\n", "line 1: found '@read' before any '>'"),
        (">a\nMK\n".encode("utf-16"), "not UTF-8"),
        (gzip.compress(b">a\nMK\n" * 99, mtime=0)[:-9], "cannot be read"),
    ],
)
def test_bad_files_are_refused_by_place(tmp_path, content, message):
    (tmp_path / "bad.fa").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.fa.*{message}"):
        list(SequenceFile(tmp_path / "bad.fa", nucleotide=False).records())


def test_a_line_or_a_record_past_its_limit_is_refused_without_reading_on(tmp_path):
    path = tmp_path / "long.fa.gz"
    # Each ends in damage, which is never reached.
    path.write_bytes(gzip.compress(b"A" * (LONGEST_LINE + 100_000), 1) + b"damage")
    with pytest.raises(InputError, match="line 1: the line is over the limit of 10,000,000"):
        next(read_lines(path))
    lines = gzip.compress(b"A" * 10**7 + b"\n", 1) * (LONGEST_RECORD // 10**7 + 2)
    path.write_bytes(gzip.compress(b">big\n") + lines + b"damage")
    with pytest.raises(InputError, match=r"record 1 \(big\): it is over the limit of 300,000,000"):
        next(read_fasta(path))
