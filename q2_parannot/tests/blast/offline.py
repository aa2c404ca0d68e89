"""Run by test_offline.py in a network namespace: use BLAST, and print each step's packets."""

import fcntl
import json
import os
import socket
import struct
import sys
from pathlib import Path

from q2_parannot.blast.blast_plus import run_blast
from q2_parannot.blast.databases.build import make_database
from q2_parannot.blast.databases.database import link_database
from q2_parannot.errors import ProgramError
from q2_parannot.files.fasta import SequenceFile
from q2_parannot.tests.blast.support import preformat, protein_families, rows, search
from q2_parannot.tests.support import new_folder, write_fasta

SET_INTERFACE_FLAGS, UP = 0x8914, 1


def packets():
    """Count what this namespace has sent, or has tried to send and found no route for."""
    names, values = map(str.split, Path("/proc/net/snmp").read_text().splitlines()[:2])
    counts = dict(zip(names, values, strict=True))
    if (version_6 := Path("/proc/net/snmp6")).exists():
        counts |= dict(map(str.split, version_6.read_text().splitlines()))
    return sum(int(n) for name, n in counts.items() if name.endswith(("Requests", "OutNoRoutes")))


def steps(folder, server):
    """Take each step, and then yield its name."""
    references, queries = protein_families()
    records = [(f"AB{100_000 + n}.1", protein) for n, protein in enumerate(references)]
    fasta = SequenceFile(write_fasta(folder / "references.fa", records), False)
    query = SequenceFile(write_fasta(folder / "query.fa", [("q", queries[1])]), False)
    prefix = preformat(folder, "db", fasta.path, False, None, "-parse_seqids")
    for database in (
        make_database(fasta, new_folder(folder)),
        link_database(prefix, new_folder(folder)),
    ):
        assert rows(search(query, database, folder, shards=2), ["saccver"])
    yield "sharded searches"

    def fails(command):
        try:
            run_blast(*command.split(), cwd=folder)
        except ProgramError:
            return True

    run_blast("blastp", "-query", query.path, "-db", "db", "-outfmt", 11, "-out", "a", cwd=folder)
    write_fasta(fasta.path, records[:1])
    preformat(folder, "db", fasta.path, False, None, "-parse_seqids")
    assert fails("blast_formatter -archive a -outfmt 6")
    yield "IDs that the database lacks"

    (folder / "db.pin").unlink()
    assert fails("blast_formatter -archive a -outfmt 6")
    yield "a database that has gone"

    socket.create_connection(server.getsockname()).close()
    yield "our own connection"


def main(folder):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    socket.sethostname("localhost")  # BLAST looks up the machine's own name
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    with socket.create_server(("127.0.0.1", 0)) as server:
        # Should BLAST call NCBI after all, this server stands in for it.
        host, port = server.getsockname()
        os.environ.update(CONN_HOST=host, CONN_PORT=str(port), CONN_TIMEOUT="1", CONN_MAX_TRY="1")
        sent, before = {}, packets()
        for step in steps(folder, server):
            sent[step], before = packets() - before, packets()
    print(json.dumps(sent))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
