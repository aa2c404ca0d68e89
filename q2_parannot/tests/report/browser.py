"""Using reports in headless Chromium."""

import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from lxml import html

from q2_parannot.tests.support import new_folder, run, unavailable

NASTY = '<b>&"x</script>$a^$%{y}'


class Page(NamedTuple):
    """What was to be seen at one time."""

    text: str
    cells: list
    marked: list  # each insertion or deletion in a table, with its tag
    charts: list  # as drive.js describes them

    @property
    def figure_labels(self):
        return [label for chart in self.charts for label in chart["labels"]]


def opened(server):
    return used(server, {})[0]


def used(server, *steps):
    """The report in the server's folder after each step, if its scripts made no complaint.

    A step sets controls by their names. With `hover` or `svg`, it also asks each chart for that.
    """
    if not shutil.which("chromium"):
        unavailable("needs Chromium: make test-tools")
    page = (server.folder / "index.html").read_text()
    assert len(page) < 10e6
    driver = Path(__file__).with_name("drive.js").read_text()
    given = json.dumps(steps).replace("<", r"\u003c")
    (server.folder / "driven.html").write_text(
        f'{page}<script type="module">const STEPS = {given};\n{driver}</script>'
    )
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    browser = run(
        "chromium",
        "--headless",
        "--no-first-run",
        *(f"--disable-{part}" for part in quiet),
        *["--no-sandbox"] * (os.geteuid() == 0),
        f"--user-data-dir={new_folder(server.folder.parent)}",
        "--enable-logging=stderr",
        "--window-size=1400,900",
        "--virtual-time-budget=60000",
        "--dump-dom",
        f"{server.url}/driven.html",
    )
    complaints = [line for line in browser.stderr.splitlines() if "CONSOLE" in line]
    assert not complaints, complaints

    dom = html.fromstring(browser.stdout, parser=html.HTMLParser(huge_tree=True))
    assert not dom.xpath("//b"), "users' text became markup"
    assert all((server.folder / link).is_file() for link in dom.xpath("//a/@href"))
    return [
        Page(
            " ".join(view["text"].split()),
            view["cells"],
            list(map(tuple, view["marked"])),
            view["charts"],
        )
        for view in json.loads(dom.get_element_by_id("views").text)
    ]
