import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from q2_parannot.files.tables import read_rows, rows_of, write_rows, write_table

SCHEMA = pa.schema({"a": pa.string(), "b": pa.float64(), "c": pa.int32(), "d": pa.bool_()})
CELLS = st.text('a"\t\n ,é'), st.floats(), st.integers(-9, 9), st.booleans()


@given(st.lists(st.tuples(*(cell | st.none() for cell in CELLS))))
def test_a_table_is_written_as_the_csv_module_writes_its_rows(tmp_path_factory, rows):
    table = pa.Table.from_pylist([dict(zip("abcd", row, strict=True)) for row in rows], SCHEMA)
    ours, theirs = (tmp_path_factory.getbasetemp() / name for name in ("by-column", "by-row"))
    write_table(table, ours)
    write_rows(theirs, [table.column_names, *rows_of(table)])
    assert ours.read_bytes() == theirs.read_bytes()
    assert len(list(read_rows(ours))) == 1 + len(rows)
