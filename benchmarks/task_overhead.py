"""What a task costs apart from its work: BLAST grids of tiny tasks, through QIIME 2."""

import random
from pathlib import Path

from .measure import print_row, start_table, timed

SHARDS = 10


def run(data: Path, scratch: Path) -> None:
    # Imported here, so that the processes of the memory benchmarks do not load them.
    import pandas as pd
    from qiime2 import Artifact, Cache
    from qiime2.sdk import PluginManager

    def imported(name: str, sequences: list[str]) -> Artifact:
        (scratch / name).write_text("".join(f">s{n}\n{s}\n" for n, s in enumerate(sequences)))
        return Artifact.import_data("FeatureData[Sequence]", str(scratch / name))

    actions, rng = PluginManager().plugins["parannot"].actions, random.Random(0)
    sequences = ["".join(rng.choices("ACGT", k=200)) for _ in range(200)]
    start_table(
        "BLAST grids of one query a task, run serially with a recycle pool: seconds",
        *(
            "Tasks",
            "In all",
            "Milliseconds a task",
            "Resumed, with every task done",
            "Queries matched",
        ),
    )
    for tasks in (200, 2000):
        cache = Cache(scratch / f"cache{tasks}")
        with cache, cache.create_pool("run"):
            [db] = actions["make_blast_db"](imported("db", sequences))
            query = imported("query", sequences[: tasks // SHARDS])
            first, again = (
                timed(actions["search_blast"], query, db, chunk_size=1, db_shards=SHARDS)
                for _ in range(2)
            )
        matched = first.result.hits.view(pd.DataFrame)["qseqid"].nunique()
        print_row(f"{tasks:,}", first.wall, 1000 * first.wall / tasks, again.wall, matched)
