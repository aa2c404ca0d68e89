import os
import re
import shutil

from q2_parannot.taxonomy.summary import DOWNLOADS, write_summary

from ..support import new_folder, run, unavailable
from .support import evidence_of, hit, stored_hits, table_of


def test_the_page_draws_in_a_browser_with_users_text_as_text(reference, tmp_path):
    if not shutil.which("chromium"):
        unavailable("needs Chromium: make test-tools")
    nasty = '</script><b>&"x'
    table = table_of(
        {
            nasty: "d__Bacteria",
            f"{nasty}2": "Unassigned",
            **{f"asv{n}": "d__Bacteria" for n in range(20)},
        }
    )
    hits = stored_hits(tmp_path, [hit(562, qseqid=nasty)], {nasty: 110})
    folder = new_folder(tmp_path)
    write_summary(evidence_of(table, hits, reference), folder)
    assert {path.name for path in folder.iterdir()} == {"index.html", *DOWNLOADS}
    assert not re.search(r"https?:|src=|url\(", (folder / "index.html").read_text())

    quiet = [
        f"--disable-{part}"
        for part in ("gpu", "quic", "background-networking", "component-update", "sync")
    ]
    flags = [
        *quiet,
        "--no-first-run",
        *["--no-sandbox"] * (os.geteuid() == 0),
        f"--user-data-dir={tmp_path / 'browser'}",
    ]
    page = run(
        "chromium",
        "--headless",
        *flags,
        "--enable-logging=stderr",
        "--dump-dom",
        (folder / "index.html").as_uri(),
    )
    assert "CONSOLE" not in page.stderr
    assert "<b>" not in page.stdout
    assert '<td>&lt;/script&gt;&lt;b&gt;&amp;"x</td>' in page.stdout
    assert (
        "1 of 22 labels changed" in page.stdout and "<output>1 to 10 of 22</output>" in page.stdout
    )
