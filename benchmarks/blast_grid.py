"""search-blast, through QIIME 2, beside one plain BLAST search."""

from pathlib import Path

from q2_parannot.blast.blast_plus import blast_version_text, run_blast

from .measure import gunzipped, print_row, start_table, timed

OPTIONS = {"evalue": 1e-10, "max_targets": 10}


def run(data: Path, scratch: Path) -> None:
    # Imported here, so that the processes of the memory benchmarks do not load them.
    import parsl
    from qiime2 import Artifact
    from qiime2.sdk import PluginManager
    from qiime2.sdk.parallel_config import ParallelConfig

    from q2_parannot.blast.plugin.formats import ParannotBlastTabular

    actions = PluginManager().plugins["parannot"].actions
    queries = gunzipped(data / "taxonomy/protein/arabidopsis_transcripts.fna.gz", scratch)
    proteins = gunzipped(data / "taxonomy/protein/uniprot_sample.faa.gz", scratch)
    run_blast(
        "makeblastdb",
        "-in",
        proteins.name,
        "-dbtype",
        "prot",
        "-parse_seqids",
        "-out",
        "db",
        cwd=scratch,
    )
    query = Artifact.import_data("FeatureData[Sequence]", str(queries), "MixedCaseDNAFASTAFormat")
    [db] = actions["link_blast_db"](str(scratch / "db"))
    search = actions["search_blast"]
    grid = {
        "query": query,
        "db": db,
        "chunk_size": -(-queries.read_text().count(">") // 4),
        "db_shards": 4,
        **OPTIONS,
    }

    def on_two_workers() -> Artifact:
        workers = parsl.ThreadPoolExecutor(label="default", max_threads=2)
        with ParallelConfig(parsl.Config([workers], run_dir=str(scratch / "runinfo"))):
            return search.parallel(**grid)._result()

    flags = ["-evalue", OPTIONS["evalue"], "-max_target_seqs", OPTIONS["max_targets"], "-outfmt", 6]
    plain = timed(run_blast, "blastx", "-query", queries.name, "-db", "db", *flags, cwd=scratch)
    expected = plain.result.splitlines()
    start_table(
        f"blastx {blast_version_text()}, {len(expected):,} rows: seconds",
        *("Search", "CPU", "CPU against plain", "Wall", "Speed-up against plain", "Same rows"),
    )
    print_row("one plain search", plain.cpu, "", plain.wall, "", "")
    for name, ours in [
        ("4 x 4 grid, serial", timed(search, **grid)),
        ("4 x 4 grid, two workers", timed(on_two_workers)),
    ]:
        with ours.result.hits.view(ParannotBlastTabular).open() as file:
            same = [line.rsplit("\t", 3)[0] for line in file] == expected
        print_row(
            name,
            ours.cpu,
            f"{ours.cpu / plain.cpu:.2f}x",
            ours.wall,
            f"{plain.wall / ours.wall:.2f}x",
            "yes" if same else "NO",
        )
