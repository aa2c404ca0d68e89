import pytest

from q2_parannot.tests.taxonomy.support import evidence_of, stored_hits, table_of


@pytest.fixture
def refine(reference, tmp_path):
    """Gives the evidence for one label with these hits, in a study that has `others` too."""

    def refine(label, *hits, others=(), cut=False, length=110, reference=reference, **settings):
        table = table_of({"asv": label} | {f"other{n}": text for n, text in enumerate(others)})
        stored = stored_hits(tmp_path, hits, dict.fromkeys(table.rows, length), cut)
        return next(evidence_of(table, stored, reference, **settings).rows())

    return refine
