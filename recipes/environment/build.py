"""Build a virtual environment that holds QIIME 2, ready for the plugin to be installed."""

import argparse
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib.util import find_spec
from pathlib import Path

import apt_packages

HERE = Path(__file__).resolve().parent

# QIIME 2 2024.5 as Debian's "sid" packages it: pure Python, so it suits any suite and CPU.
PLUGINS: dict[str, str | None] = {
    "q2-metadata": None,  # built for each CPU, so only its signature is checked
    "q2-types": "951ae37ee10d2aa31c826c968cffa88b4c64447c643266b49d0dd7f19575c085",
    "q2-feature-classifier": "9e385b1a5cd7d1672562f2bd491143067834f2a46f9f4a39b219d5e381a3e51a",
    "q2-taxa": "377f6af18e9f3a305b901932aabdd80980507ba350fd2e82c2c5c5c326c44847",
    "q2templates": "a8a9ce771cb0c329735d93f713739ed3bb7a3a06c1510a57692447a5f545875e",
    "q2cli": "328036abe955b500effa35c546587250fad44e8a10943053a5eb8a69558f9e0b",
}
# Debian's plugins link to these for the scripts and fonts of their visualizations.
WEB_ASSETS = [
    "libjs-bootstrap",
    "fonts-glyphicons-halflings",
    "libjs-jquery",
    "libjs-jquery-datatables",
    "node-normalize.css",
]
FRAMEWORK_2024_5 = {"qiime": "f97ff81f9cb88a7b1aad5c7f25576b7d910c885c78431102b0a71d297539a974"}

PROGRAMS = {
    "blastn": ["ncbi-blast+"],
    "bowtie2": ["bowtie2"],
    "diamond": ["diamond-aligner"],
    "minimap2": ["minimap2"],
    "mmseqs": ["mmseqs2"],
    "samtools": ["samtools"],
}


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.python = self.folder / "bin/python"
        self.packages = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": self.folder}))

    def pip(self, *arguments: str | Path) -> None:
        subprocess.run([self.python, "-m", "pip", "--quiet", *arguments], check=True)

    def run_at_startup(self, name: str, statement: str) -> None:
        (self.packages / f"{name}.pth").write_text(statement + "\n")


def install_build_tools() -> None:
    needs = {
        "build-essential": shutil.which("cc"),
        "python3-dev": Path(sysconfig.get_path("include"), "Python.h").exists(),
        "python3-venv": find_spec("ensurepip"),
    }
    apt_packages.install([package for package, found in needs.items() if not found])


def borrow_active_qiime2(environment: Environment) -> None:
    environment.pip("uninstall", "--yes", "setuptools")  # it would hide the active one's
    # Unlike --system-site-packages, this also works when the active one is itself a venv.
    active = sysconfig.get_path("purelib")
    environment.run_at_startup("active_qiime2", f"import site; site.addsitedir({active!r})")


def install_private_qiime2(environment: Environment, framework: str) -> None:
    pins = HERE / f"requirements-{framework}.txt"
    environment.pip("install", "--no-deps", "--requirement", pins)
    checksums = PLUGINS | dict.fromkeys(WEB_ASSETS)
    checksums |= FRAMEWORK_2024_5 if framework == "2024.5" else {}
    with tempfile.TemporaryDirectory() as unpacked:
        apt_packages.unpack("sid", checksums, Path(unpacked))
        modules = Path(unpacked, "usr/lib/python3/dist-packages")
        for dangling in [path for path in Path(unpacked).rglob("*") if not path.exists()]:
            dangling.unlink()
        shutil.copytree(modules, environment.packages, dirs_exist_ok=True)
    mend_recycle_pools(environment)
    if framework == "rachis":
        shutil.copy(HERE / "qiime2_bridge.py", environment.packages)
        environment.run_at_startup("qiime2_bridge", "import qiime2_bridge")
    config = shutil.copy(HERE.parent / "parsl/workstation.toml", environment.folder)
    environment.run_at_startup(
        "parsl_config", f"import os; os.environ.setdefault('QIIME2_CONFIG', {str(config)!r})"
    )


def mend_recycle_pools(environment: Environment) -> None:
    """Of two runs that share a pool, q2cli 2024.5 fails the later one; 2024.10 does not."""
    file = environment.packages / "q2cli/commands.py"
    check = "if recycle_pool == default_pool"
    file.write_text(file.read_text().replace(f"{check}:", f"{check} in cache.get_pools():"))


def install_commands(environment: Environment) -> None:
    """Add `qiime`, and mend parsl's scripts, whose first line breaks on a path with spaces."""
    folder = environment.folder / "bin"
    opening = (folder / "pip").read_text().partition("import ")[0]  # pip's own copes
    scripts = {path: path.read_text().partition("\n")[2] for path in folder.glob("*.py")}
    scripts[folder / "qiime"] = (HERE / "qiime_launcher.py").read_text()
    for path, code in scripts.items():
        path.write_text(opening + code)
        path.chmod(0o755)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--framework",
        choices=["rachis", "2024.5"],
        help="default: the active QIIME 2 environment if there is one, else rachis",
    )
    options = parser.parse_args()
    environment = Environment(options.folder)
    if Path(sys.prefix) == environment.folder:
        sys.exit(f"{options.folder} needs rebuilding: deactivate it, then try again.")
    borrow = options.framework is None and all(map(find_spec, ["qiime2", "q2_types", "q2cli"]))
    if not borrow and sys.version_info < (3, 11):
        sys.exit("The private environment needs Python 3.11 or newer: make env PYTHON=python3.11")

    install_build_tools()
    apt_packages.install_programs(PROGRAMS)
    venv.create(environment.folder, clear=True, symlinks=True, with_pip=True)
    if borrow:
        print(f"Building {options.folder} on the QIIME 2 in {sys.prefix}")
        borrow_active_qiime2(environment)
    else:
        print(f"Building a private QIIME 2 in {options.folder}; this takes a few minutes")
        install_private_qiime2(environment, options.framework or "rachis")
    install_commands(environment)


if __name__ == "__main__":
    main()
