from q2_parannot.taxonomy.refinement.summary import DOWNLOADS, write_summary
from q2_parannot.tests.report.browser import NASTY, opened
from q2_parannot.tests.taxonomy.support import evidence_of, hit, stored_hits, table_of


def test_the_page_draws_in_a_browser_with_users_text_as_text(reference, server, tmp_path):
    labels = {NASTY: "d__Bacteria", f"{NASTY}2": "Unassigned"}
    table = table_of(labels | {f"asv{n}": "d__Bacteria" for n in range(20)})
    hits = stored_hits(tmp_path, [hit(562, qseqid=NASTY)], {NASTY: 110})
    write_summary(evidence_of(table, hits, reference), server.folder)
    assert {path.name for path in server.folder.iterdir()} == {"index.html", *DOWNLOADS}
    page = opened(server)
    assert NASTY in page.cells
    assert "1 of 22 labels changed" in page.text and "1 to 10 of 22" in page.text
