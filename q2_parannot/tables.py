"""Our Parquet tables as plain text."""

import csv
from pathlib import Path

import pyarrow.parquet as pq


def write_tsv(parquet: Path, target: Path) -> None:
    """A header and a line for each row. Missing values are empty."""
    with pq.ParquetFile(parquet) as source, target.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, dialect="excel-tab", lineterminator="\n")
        writer.writerow(source.schema_arrow.names)
        for batch in source.iter_batches():
            writer.writerows(zip(*(column.to_pylist() for column in batch.columns), strict=True))
