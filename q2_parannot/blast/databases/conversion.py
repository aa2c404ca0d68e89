"""Taking over a BLAST database that another plugin built."""

from pathlib import Path

from q2_parannot.errors import InputError
from q2_parannot.files.fasta import SequenceFile, format_record
from q2_parannot.files.scratch import scratch_folder

from .alias import write_alias
from .build import make_database
from .database import BlastDatabase, link_database
from .records import read_records, taxids_of


def convert_database(source: Path, folder: Path) -> BlastDatabase:
    """Build in `folder` a database of the same records as the one nucleotide volume in `source`."""
    indexes = list(source.glob("*.nin"))
    if len(indexes) != 1:
        raise InputError(
            f"A BLASTDB holds one .nin file, and this one has {len(indexes)}. Export it, and give "
            "its name to link-blast-db."
        )
    taxids = {}
    with scratch_folder() as link, scratch_folder() as scratch:
        database = link_database(indexes[0], link, "nucleotide")
        write_alias(scratch, database.layout())
        with (scratch / "in.fasta").open("wb") as fasta:
            for _, headers, sequence in read_records(scratch, database, with_sequences=True):
                _, name, title, _ = headers[0]
                # Where IDs were not parsed, the title begins with the ID.
                header = title if title.partition(" ")[0] == name else f"{name} {title}"
                fasta.write(format_record(header, sequence.encode()))
                taxids[name] = ";".join(map(str, taxids_of(headers)))
        return make_database(SequenceFile(scratch / "in.fasta", nucleotide=True), folder, taxids)
