from q2_parannot.files.tables import read_rows
from q2_parannot.report.downloads import write_download


def test_only_texts_that_a_spreadsheet_would_compute_are_marked(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1"]
    others = ["-1.5", "+2e-5", "-", "a=b", ""]
    write_download(tmp_path / "t.tsv", [formulas, others, [-1, None]])
    expected = [[f"'{text}" for text in formulas], others, ["-1", ""]]
    assert list(read_rows(tmp_path / "t.tsv")) == expected
