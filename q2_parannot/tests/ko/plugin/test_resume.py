import pytest
from qiime2 import Cache

from q2_parannot.tests.support import executor, flip_a_bit, saved_of_type

from .test_annotate_kos import contents

pytestmark = pytest.mark.plugin


@pytest.mark.parametrize("kind", ["serial", "threads"])
def test_a_resumed_run_repeats_only_unfinished_and_damaged_chunks(
    kind, actions, sequences, db, tmp_path
):
    expected = contents(actions["annotate_kos"](sequences, db))
    cache = Cache(tmp_path / "cache")
    pool = cache.create_pool("run")
    arguments = {
        "sequences": cache.save(sequences, "sequences"),
        "db": cache.save(db, "db"),
        "chunk_size": 7,
    }

    with cache, pool, executor(kind, tmp_path) as call:
        call(actions["annotate_kos"], **arguments)
    lost, *kept = saved_of_type(pool, "KofamChunkHits")
    assert len(kept) == 2
    # Leave the pool as a run that died before its last chunk would have.
    for uuid in [lost, *saved_of_type(pool, "KofamHits"), *saved_of_type(pool, "KofamAssignments")]:
        pool.remove(uuid)
    flip_a_bit(tmp_path / f"cache/data/{kept[0]}/data/hmm-hits.parquet")

    with cache, pool, executor(kind, tmp_path) as call:
        assert contents(call(actions["annotate_kos"], **arguments)) == expected
    after = saved_of_type(pool, "KofamChunkHits")
    assert len(after) == 4 and set(kept) < set(after) and lost not in after
