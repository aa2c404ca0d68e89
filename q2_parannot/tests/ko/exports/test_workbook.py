import openpyxl
import pytest

from q2_parannot.ko.exports.workbook import write_workbook
from q2_parannot.tests.ko.support import assigned, stored_hits


@pytest.fixture
def workbook_of(tmp_path):
    def workbook_of(samples, **options):
        called = {header for headers in samples.values() for header in headers} - {"no call"}
        hits = stored_hits(tmp_path, [(h, "K1", 200.0, 0.0) for h in called], {"K1": 1.0}, samples)
        write_workbook(assigned(hits), tmp_path / "a.xlsx", **options)
        return openpyxl.load_workbook(tmp_path / "a.xlsx")

    return workbook_of


def test_cells_are_text_and_samples_without_calls_keep_a_sheet(workbook_of):
    headers = ["=1+1", "007", "#N/A", "a\x01b <&>"]
    workbook = workbook_of({"001": [*headers, "no call"], "b": ["no call"], "c": []})
    assert workbook.sheetnames == ["001", "b", "c"]
    assert [cell.value for cell in workbook["001"]["A"]] == [
        "unigene_id",
        "=1+1",
        "007",
        "#N/A",
        "a_x0001_b <&>",
    ]
    assert {cell.data_type for row in workbook["001"] for cell in row} == {"s"}
    assert list(workbook["b"].values) == list(workbook["c"].values) == [("unigene_id", "KO")]


@pytest.mark.parametrize("name", ["x" * 32, "a/b", "a[1]", "'a", "History", "Sample-ID-Map", "Z"])
def test_one_unusable_name_numbers_every_sheet(workbook_of, name):
    workbook = workbook_of({name: ["p"], "z": ["q"]})
    assert workbook.sheetnames == ["sample-id-map", "FAA1", "FAA2"]
    assert list(workbook["sample-id-map"].values) == [
        ("sample_id", "sheet_name"),
        (name, "FAA1"),
        ("z", "FAA2"),
    ]


@pytest.mark.parametrize(
    ("other", "names"),
    [("b", ["a", "a (2)", "a (3)", "b"]), ("a (2)", ["FAA1", "FAA1 (2)", "FAA1 (3)", "FAA2"])],
)
def test_a_long_sample_continues_on_further_sheets(workbook_of, other, names):
    workbook = workbook_of({"a": list("pqrst"), other: list("uv")}, max_rows=3)
    assert workbook.sheetnames[-4:] == names
    assert ["".join(cell.value for cell in workbook[n]["A"][1:]) for n in names] == [
        "pq",
        "rs",
        "t",
        "uv",
    ]


def test_a_long_header_is_cut_to_what_a_cell_holds(workbook_of):
    [_, cell] = workbook_of({"a": ["é<" * 20_000]})["a"]["A"]
    assert cell.value == ("é<" * 20_000)[:32_767]
