"""Fetching KEGG's definitions from its REST API."""

import re
import shutil
import time
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from q2_parannot.errors import InputError, first_few
from q2_parannot.files.download import download, download_folder
from q2_parannot.files.text import read_lines

from .definitions import KeggDefinitions, import_definitions
from .files import read_modules

KEGG_API = "https://rest.kegg.jp"
# KEGG blocks clients that ask for more.
_ENTRIES_PER_REQUEST, _REQUESTS_PER_SECOND = 10, 3


def fetch_definitions(folder: Path, url: str) -> KeggDefinitions:
    """Download every module and the KO hierarchy from KEGG's API, and store them in `folder`."""
    url = url.rstrip("/")
    with download_folder(url) as kept:
        (kept / "responses").mkdir(exist_ok=True)

        def request(operation: str) -> Path:
            time.sleep(1 / _REQUESTS_PER_SECOND)
            target = kept / "responses" / quote(operation, safe="+")
            return download(f"{url}/{operation}", target, progress=False)

        listing = (line for _, line in read_lines(request("list/module")))
        names = [match[1] for line in listing if (match := re.match(r"(?:md:)?(M\d{5})\t", line))]
        with (kept / "modules.txt").open("wb") as file:
            for start in tqdm(range(0, len(names), _ENTRIES_PER_REQUEST), "modules"):
                some = "+".join(names[start : start + _ENTRIES_PER_REQUEST])
                file.write(request(f"get/{some}").read_bytes())
        received = {module.module for _, module in read_modules(kept / "modules.txt")}
        if missing := sorted(set(names) - received):
            raise InputError(f"{url} lists but did not send {first_few(missing)}. Try again.")
        shutil.copyfile(request("get/br:ko00001"), kept / "ko00001.keg")
        return import_definitions(kept, folder)
