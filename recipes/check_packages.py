"""`make test-packages`: install the plugin outside the checkout, as users would, and run it.

Each route (wheel, sdist, git; all unless some are named) goes into a bare virtual environment and
into one with QIIME 2. What is built is the last commit.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


def run(*command: object, cwd: Path) -> str:
    return subprocess.check_output(list(map(str, command)), cwd=cwd, text=True)


def build(route: str, folder: Path) -> str:
    """What to give pip."""
    if route == "git":
        return f"git+{PROJECT.as_uri()}"
    run("git", "clone", "--quiet", PROJECT, "source", cwd=folder)
    run(
        sys.executable,
        "-m",
        "build",
        "--quiet",
        f"--{route}",
        "--outdir",
        "dist",
        "source",
        cwd=folder,
    )
    [package] = folder.glob("dist/*")
    return package.as_uri()


def install(package: str, folder: Path, *options: str) -> None:
    run(
        "bin/python",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        *options,
        package,
        cwd=folder,
    )
    place = run("bin/python", "-c", "import q2_parannot; print(q2_parannot.__file__)", cwd=folder)
    if not Path(place).is_relative_to(folder):
        sys.exit(f"The plugin was loaded from {place}, not from what was installed.")
    run("bin/python", "-m", "q2_parannot.tutorial", "data", cwd=folder)


def check_bare(package: str, folder: Path) -> None:
    venv.create(folder, with_pip=True)
    standalone = f"q2-parannot[standalone] @ {package}"
    install(standalone if sys.version_info < (3, 11) else package, folder)
    inputs = ["-i", "data/proteins", "-db", "data/kofam"]
    run("bin/pkofamscan", *inputs, "-o", "out", "--fast", "-t", 1, "-c", 1100, cwd=folder)
    (folder / "out/KEGG_annotations/final_results/top-hits.xlsx").stat()
    [query] = folder.glob("data/proteins/*")
    database = ["-p", "data/kofam/profiles", "-k", "data/kofam/ko_list"]
    if "\t" not in run(
        "bin/parannot-exec-annotation", *database, "-f", "mapper", query, cwd=folder
    ):
        sys.exit("parannot-exec-annotation made no call.")


def check_with_qiime(package: str, folder: Path) -> None:
    # Built on this environment's QIIME 2, whose own copy of the plugin must not count.
    run(sys.executable, PROJECT / "recipes/environment/build.py", folder, cwd=folder.parent)
    install(package, folder, "--ignore-installed", "--no-deps")
    for words in (
        "tools import --type KofamDB --input-format KofamFolder --input-path data/kofam "
        "--output-path db",
        "tools import --type GeneSets --input-format FastaFolder --input-path data/proteins "
        "--output-path in",
        "parannot annotate-kos --i-sequences in.qza --i-db db.qza --output-dir out",
        "parannot summarize-kos --i-assignments out/assignments.qza --o-visualization report",
    ):
        run("bin/qiime", *words.split(), cwd=folder)


if __name__ == "__main__":
    for route in sys.argv[1:] or ["wheel", "sdist", "git"]:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name).resolve()
            os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")  # for the prepared database
            package = build(route, scratch)
            check_bare(package, scratch / "bare")
            check_with_qiime(package, scratch / "qiime")
        print(f"{route}: both plain commands and qiime parannot run")
