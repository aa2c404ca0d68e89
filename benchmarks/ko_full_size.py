"""KO annotation at KOfam's size by each route that users take, beside plain pyhmmer.

The database is the stand-in, or the real KOfam folder that PARANNOT_KOFAM names.
"""

import os
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd

from q2_parannot.files.fasta import format_record, read_fasta
from q2_parannot.ko.kofam.database import KofamDatabase
from q2_parannot.ko.rules import RULES

from .commands import WORKSTATION, Usage, command_usage, qiime
from .ko_peer import Peer, calls, search
from .measure import new_folder, print_row, start_table
from .stand_in import stand_in


def run(data: Path, scratch: Path) -> None:
    source = Path(os.environ.get("PARANNOT_KOFAM") or stand_in(data)).absolute()
    run_qiime = partial(qiime, cwd=scratch)
    database = _import(source, scratch)
    files = {path.name.split(".")[0]: path for path in sorted((data / "kofam/proteins").iterdir())}
    peers = {name: Peer(path) for name, path in files.items()}
    search(peers, database)
    _print_density(peers["metagenome"], data)

    def annotate(
        paths: list[Path], *options: object, db: str = "cache:kofam"
    ) -> tuple[Usage, pd.DataFrame]:
        folder, results = new_folder(scratch), new_folder(scratch) / "out"
        for path in paths:
            (folder / path.name).symlink_to(path)
        run_qiime(
            "tools cache-import --cache cache --key proteins --type GeneSets",
            *("--input-format", "FastaFolder", "--input-path", folder),
        )
        cache = ["--use-cache", "cache"] if db.startswith("cache:") else []
        usage = run_qiime(
            f"parannot annotate-kos --i-sequences cache:proteins --i-db {db}",
            *(*cache, "--output-dir", results, *options),
        )
        run_qiime("tools export --input-path", results / "hits.qza", "--output-path", folder)
        return usage, pd.read_parquet(folder / "hmm-hits.parquet")

    def report(route: str, names: list[str], usage: Usage, kept: str = "") -> None:
        count, plain = (sum(getattr(peers[n], key) for n in names) for key in ("count", "seconds"))
        which = f"{'all four' if len(names) > 1 else names[0]} ({count:,})"
        speed_up = f"{plain / usage.cpu:.1f}x"
        print_row(route, which, round(plain), usage.cpu, speed_up, round(usage.private), kept)

    start_table(
        "Whole commands on one core: CPU seconds",
        *("Route", "Proteins", "Plain pyhmmer", "Ours", "Speed-up", "Private MiB", "Calls kept"),
    )
    everything, runs = list(files.values()), {}
    for rule in RULES:
        usage, hits = runs[rule] = annotate(everything, "--p-rule", rule)
        theirs = set().union(*(calls(peer.hits, database, rule) for peer in peers.values()))
        kept = f"{len(calls(hits, database, rule) & theirs):,} of {len(theirs):,}"
        report(f"cache, {rule} rule", list(files), usage, kept)
    for name in ("metagenome", "ecoli"):
        report("cache", [name], annotate([files[name]])[0])
    report("`.qza`", ["ecoli"], annotate([files["ecoli"]], db="kofam.qza")[0])
    flags = ["-i", files["ecoli"], "-db", source, "--cache_dir", new_folder(scratch)]
    for which in ("first", "second"):
        usage = command_usage(
            f"pkofamscan --fast --rule threshold -p 1 -o {which}", *flags, cwd=scratch
        )
        report(f"{which} `pkofamscan`", ["ecoli"], usage)

    ten = islice(read_fasta(files["ecoli"]), 10)
    (scratch / "ten.faa").write_bytes(b"".join(format_record(r.id, r.sequence) for r in ten))
    small, start = (
        annotate([scratch / "ten.faa"])[0],
        run_qiime("tools list-types GeneSets --strict"),
    )
    print(f"\nTen proteins from a cache: {small.cpu:.1f} s. Starting `qiime`: {start.cpu:.1f} s.")

    start_table(
        "All four files on two cores",
        *("Run", "Wall seconds", "Speed-up", "Private MiB, largest process", "Mapped MiB, summed"),
        *("Mapped MiB, counted once", "Same hits"),
    )
    one_core, hits = runs["threshold"]
    half = sum(peer.count for peer in peers.values()) // 2 + 1
    for name, options in {
        "two threads": ["--p-threads", 2],
        "two workers": ["--parallel-config", WORKSTATION, "--p-chunk-size", half],
    }.items():
        usage, same = annotate(everything, *options)
        memory = map(round, (usage.private, usage.mapped, usage.mapped_once))
        speed_up = f"{one_core.wall / usage.wall:.2f}x"
        print_row(name, usage.wall, speed_up, *memory, "yes" if same.equals(hits) else "NO")


def _import(source: Path, scratch: Path) -> KofamDatabase:
    """Make kofam.qza, and from it cache:kofam."""
    usage = qiime(
        "tools import --type KofamDB --input-format KofamFolder --output-path kofam.qza",
        *("--input-path", source),
        cwd=scratch,
    )
    qiime("tools cache-create --cache cache", cwd=scratch)
    qiime("tools cache-store --cache cache --key kofam --artifact-path kofam.qza", cwd=scratch)
    [database] = map(KofamDatabase, scratch.glob("cache/data/*/data"))
    nodes, size = len(database.node_scores), sum(database.manifest["files"].values())
    packed = (scratch / "kofam.qza").stat().st_size
    print(
        f"\nImporting {len(database.profiles):,} profiles of {nodes:,} nodes took {usage.cpu:.0f} "
        f"CPU seconds ({usage.wall:.0f} s). The .qza has {packed / 1e9:.1f} "
        f"GB, and unpacks to {size / 1e9:.1f} GB: {size / nodes:.0f} bytes a node."
    )
    return database


def _print_density(peer: Peer, data: Path) -> None:
    published = pd.read_table(
        data / "kofam/expected/metagenome.full-kofam.detail.tsv.gz", skiprows=[1]
    )
    start_table(
        "Hits for each protein of the metagenome",
        *("Database", "All", "50 bits or more", "100", "200"),
    )
    for name, scores, count in [
        ("KOfam, as published", published["score"], peer.count),
        ("this one", peer.hits["hmmsearch_score"], len(peer.sample)),
    ]:
        print_row(name, *((scores >= bits).sum() / count for bits in (0, 50, 100, 200)))
