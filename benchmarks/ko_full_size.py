"""annotate-kos at KOfam's size, beside plain pyhmmer.

The database is the stand-in, or the real KOfam folder that PARANNOT_KOFAM names.
"""

import hashlib
import os
import random
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyhmmer

from q2_parannot.files.fasta import read_fasta
from q2_parannot.files.tables import rows_of
from q2_parannot.ko.kofam.database import KofamDatabase
from q2_parannot.ko.rules import HIT, RULES, Rule
from q2_parannot.ko.search.scoring import rounded_evalue

from .commands import WORKSTATION, Usage, qiime
from .measure import new_folder, print_row, start_table, timed
from .stand_in import stand_in

PEER_SAMPLE = 0.1  # of each proteome, as all would take it an hour; the metagenome is run whole
_COLUMNS = ["sequence_hash", "KO", "hmmsearch_score", "E_value"]


def run(data: Path, scratch: Path) -> None:
    source = Path(os.environ.get("PARANNOT_KOFAM") or stand_in(data)).absolute()
    run_qiime = partial(qiime, cwd=scratch)
    run_qiime("tools cache-create --cache cache")
    importing = run_qiime(
        "tools cache-import --cache cache --key kofam --type KofamDB --input-format KofamFolder",
        "--input-path",
        source,
    )
    [database] = map(KofamDatabase, scratch.glob("cache/data/*/data"))
    nodes = database.profiles["nodes"].to_numpy().sum()
    print(
        f"\nImported {len(database.profiles):,} profiles of {nodes:,} nodes in "
        f"{importing.wall:.0f} s."
    )

    files = {path.name.split(".")[0]: path for path in sorted((data / "kofam/proteins").iterdir())}
    records = sum(1 for path in files.values() for _ in read_fasta(path))
    peers = {
        name: _Peer(path, 1 if name == "metagenome" else PEER_SAMPLE, database, records)
        for name, path in files.items()
    }
    _print_density(peers["metagenome"], data)

    def annotate(names: list[str], *options: object) -> tuple[Usage, pd.DataFrame]:
        folder, results = new_folder(scratch), new_folder(scratch) / "out"
        for name in names:
            (folder / files[name].name).symlink_to(files[name])
        run_qiime(
            "tools cache-import --cache cache --key proteins --type GeneSets",
            *("--input-format", "FastaFolder", "--input-path", folder),
        )
        usage = run_qiime(
            "parannot annotate-kos --i-sequences cache:proteins --i-db cache:kofam",
            *("--use-cache", "cache", "--output-dir", results, *options),
        )
        run_qiime("tools export --input-path", results / "hits.qza", "--output-path", folder)
        return usage, pd.read_parquet(folder / "hmm-hits.parquet")

    start_table(
        "The whole `qiime parannot annotate-kos` command on one core: CPU seconds",
        *("Proteins", "Plain pyhmmer", "Ours", "Speed-up", "ms a protein"),
        *("Private MiB", "GB read"),
    )
    for names in (["ecoli"], ["metagenome"], list(files)):
        one_core, hits = annotate(names)
        count, plain = (sum(getattr(peers[n], key) for n in names) for key in ("count", "seconds"))
        print_row(
            f"{', '.join(names)} ({count:,})",
            plain,
            one_core.cpu,
            f"{plain / one_core.cpu:.1f}x",
            1000 * one_core.cpu / count,
            round(one_core.private),
            one_core.gigabytes_read,
        )
    for rule in RULES:
        ours = _calls(hits, database, rule)
        theirs = set().union(*(_calls(peer.hits, database, rule) for peer in peers.values()))
        print(f"\nOf the peer's {len(theirs):,} {rule} calls, {len(ours & theirs):,} kept.")

    start_table(
        "The last of those on two cores",
        *("Run", "Wall seconds", "Speed-up", "Private MiB, largest process", "Mapped MiB, summed"),
        *("Mapped MiB, counted once", "Same hits"),
    )
    for name, options in {
        "two threads": ["--p-threads", 2],
        "two workers": ["--parallel-config", WORKSTATION, "--p-chunk-size", -(-count // 2)],
    }.items():
        usage, same = annotate(list(files), *options)
        memory = map(round, (usage.private, usage.mapped, usage.mapped_once))
        speed_up = f"{one_core.wall / usage.wall:.2f}x"
        print_row(name, usage.wall, speed_up, *memory, "yes" if same.equals(hits) else "NO")


class _Peer:
    """Plain pyhmmer on a random sample of a file's proteins, with the same pressed profiles."""

    def __init__(self, path: Path, share: float, database: KofamDatabase, records: int) -> None:
        proteins = [record.sequence for record in read_fasta(path)]
        self.count = len(proteins)
        # Without repeats, which both searches skip.
        proteins = list(dict.fromkeys(proteins))
        sample = random.Random(0).sample(proteins, round(share * len(proteins)))
        search, idle = (timed(_search, block, database, records) for block in (sample, [b"M"]))
        self.hits = search.result
        # What it spends whatever the proteins is counted once, not scaled up with them.
        scale = sum(map(len, proteins)) / sum(map(len, sample))
        self.seconds = idle.cpu + (search.cpu - idle.cpu) * scale


def _search(proteins: list[bytes], database: KofamDatabase, records: int) -> pd.DataFrame:
    amino = pyhmmer.easel.Alphabet.amino()
    named = {hashlib.sha256(protein).hexdigest(): protein.decode() for protein in proteins}
    texts = (pyhmmer.easel.TextSequence(name=n.encode(), sequence=p) for n, p in named.items())
    block = pyhmmer.easel.DigitalSequenceBlock(amino, (text.digitize(amino) for text in texts))
    by_domain = {
        ko: kind == "domain" for ko, kind in rows_of(database.kos.select(["KO", "score_type"]))
    }
    pipeline, rows = pyhmmer.plan7.Pipeline(amino, T=0, Z=records), []
    for ko, profile in zip(
        database.profiles["KO"].to_pylist(), database.optimized_profiles(), strict=True
    ):
        for hit in pipeline.search_hmm(profile, block):
            best = hit.best_domain
            score, evalue = (
                (best.score, best.i_evalue) if by_domain[ko] else (hit.score, hit.evalue)
            )
            rows.append((os.fsdecode(hit.name), ko, float(f"{score:.1f}"), rounded_evalue(evalue)))
        pipeline.clear()
    return pd.DataFrame(rows, columns=_COLUMNS)


def _calls(hits: pd.DataFrame, database: KofamDatabase, rule: str) -> set[tuple]:
    rows = np.empty(len(hits), HIT)
    rows["protein"], hashes = pd.factorize(hits["sequence_hash"])
    rows["ko"] = pd.Index(database.kos["KO"].to_pylist()).get_indexer(hits["KO"])
    rows["score"], rows["evalue"] = hits["hmmsearch_score"], hits["E_value"]
    calls = Rule(rule).decide(rows, database.kos["threshold"].to_numpy())
    return {(hashes[protein], *rest[:3]) for protein, *rest in calls.tolist()}


def _print_density(peer: _Peer, data: Path) -> None:
    published = pd.read_table(
        data / "kofam/expected/metagenome.full-kofam.detail.tsv.gz", skiprows=[1]
    )
    start_table(
        "Hits for each protein of the metagenome",
        *("Database", "All", "50 bits or more", "100", "200"),
    )
    for name, scores in [
        ("KOfam, as published", published["score"]),
        ("this one", peer.hits["hmmsearch_score"]),
    ]:
        print_row(name, *((scores >= bits).sum() / peer.count for bits in (0, 50, 100, 200)))
