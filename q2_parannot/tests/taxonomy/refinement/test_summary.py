import pytest
from scipy import sparse

from q2_parannot.abundances import Abundances
from q2_parannot.errors import InputError
from q2_parannot.taxonomy.refinement.summary import DOWNLOADS, write_summary
from q2_parannot.tests.report.browser import NASTY, opened
from q2_parannot.tests.taxonomy.support import SILVA, evidence_of, hit, stored_hits, table_of


def test_the_page_draws_in_a_browser_with_users_text_as_text(reference, server, tmp_path):
    labels = {NASTY: "d__Bacteria", f"{NASTY}2": "Unassigned"}
    table = table_of(labels | {f"asv{n}": "d__Bacteria" for n in range(20)})
    hits = stored_hits(tmp_path, [hit(562, qseqid=NASTY)], {NASTY: 110})
    write_summary(evidence_of(table, hits, reference), server.folder)
    assert {path.name for path in server.folder.iterdir()} == {
        "index.html",
        "plotly.min.js",
        *DOWNLOADS,
    }
    page = opened(server)
    assert NASTY in page.cells
    assert "1 of 22 labels changed" in page.text and "1 to 10 of 22" in page.text


def test_changes_are_marked_and_a_table_weighs_and_orders_the_asvs(reference, server, tmp_path):
    table = table_of(
        {"rare": f"{SILVA}; s__uncultured_bacterium", "common": "d__Bacteria", "tie": "d__Bacteria"}
    )
    rows = [hit(1423, qseqid="rare"), hit(1423, qseqid="tie"), hit(1396, qseqid="tie")]
    evidence = evidence_of(
        table, stored_hits(tmp_path, rows, dict.fromkeys(table.rows, 110)), reference
    )
    counts = Abundances(list(table.rows), ["a", "b"], sparse.csr_matrix([[4, 6], [60, 0], [0, 30]]))
    write_summary(evidence, server.folder, counts)
    page = opened(server)
    assert "Their share of the reads went from 0.0% to 10.0%" in page.text
    assert [cell for cell in page.cells if cell in table.rows] == ["common", "tie", "rare"]
    asvs, reads, decisions = page.charts
    assert [trace["x"][-1] for trace in asvs["data"]] == [0, pytest.approx(1 / 3)]
    assert [trace["x"][-1] for trace in reads["data"]] == [0, 0.1]
    assert sum(n for trace in decisions["data"] for n in trace["x"] if n) == 3
    genus = page.cells.index("Genus")
    assert page.cells[genus : genus + 5] == ["Genus", "1", "2", "1", "0"]
    assert page.marked[-2:] == [("del", "s__uncultured_bacterium"), ("ins", "s__Bacillus_subtilis")]
    with pytest.raises(InputError, match="lacks 1 of the table's features, such as stranger"):
        write_summary(evidence, tmp_path, counts._replace(features=["rare", "tie", "stranger"]))
