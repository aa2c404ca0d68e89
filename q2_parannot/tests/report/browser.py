"""Opening reports in headless Chromium."""

import os
import shutil
from typing import NamedTuple

from lxml import etree, html

from q2_parannot.tests.support import new_folder, run, unavailable

NASTY = '<b>&"x</script>$a^$'


class Page(NamedTuple):
    text: str
    cells: list
    figure_labels: list
    marked: list  # each insertion or deletion in a table, with its tag


def opened(server):
    """The report in the server's folder, once its scripts have run without a complaint."""
    if not shutil.which("chromium"):
        unavailable("needs Chromium: make test-tools")
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    browser = run(
        "chromium",
        "--headless",
        "--no-first-run",
        *(f"--disable-{part}" for part in quiet),
        *["--no-sandbox"] * (os.geteuid() == 0),
        f"--user-data-dir={new_folder(server.folder.parent)}",
        "--enable-logging=stderr",
        "--dump-dom",
        f"{server.url}/index.html",
    )
    complaints = [line for line in browser.stderr.splitlines() if "CONSOLE" in line]
    assert not complaints, complaints

    dom = html.fromstring(browser.stdout)
    assert not dom.xpath("//b"), "users' text became markup"
    assert all((server.folder / link).is_file() for link in dom.xpath("//a/@href"))
    assert {f"/{name}" for name in dom.xpath("//img/@src")} <= set(server.served)
    figures = [server.folder / name for name in dom.xpath("//img/@src")]
    assert sum(path.stat().st_size for path in [server.folder / "index.html", *figures]) < 10e6
    return Page(
        " ".join("".join(dom.xpath("//body//text()[not(parent::script)]")).split()),
        [cell.text_content() for cell in dom.xpath("//td")],
        [label.text for path in figures for label in etree.parse(path).iter("{*}text")],
        [(mark.tag, mark.text) for mark in dom.xpath("//td/ins | //td/del")],
    )
