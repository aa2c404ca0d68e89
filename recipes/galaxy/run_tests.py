"""`make test-galaxy`: lint the wrappers, and run their tests in a private Galaxy on loopback.

Run it with Galaxy's Python, naming the QIIME 2 environment and then any tools to test alone.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from galaxy.tool_util.lint import lint_tool_source
from galaxy.tool_util.parser import get_tool_source
from galaxy.tool_util.verify.interactor import GalaxyInteractorApi, verify_tool

HERE = Path(__file__).resolve().parent


def settings(folder: Path, qiime_environment: Path, key: str) -> dict:
    (folder / "tool_conf.xml").write_text(
        f'<toolbox><tool file="{_upload_tool()}"/><tool_dir dir="{folder}/tools"/></toolbox>'
    )
    path = os.pathsep.join(
        [f"{sys.prefix}/bin", str(qiime_environment / "bin"), os.environ["PATH"]]
    )
    local = {"runner": "local", "local_slots": 2, "env": [{"name": "PATH", "value": path}]}
    return {
        "data_dir": str(folder / "data"),
        "managed_config_dir": str(folder),
        "tool_config_file": str(folder / "tool_conf.xml"),
        "bootstrap_admin_api_key": key,
        "id_secret": secrets.token_hex(16),
        "job_config": {
            "runners": {
                "local": {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": 2}
            },
            "execution": {"default": "local", "environments": {"local": local}},
        },
        # Nothing may be fetched, and jobs need no queue of their own.
        "conda_auto_init": False,
        "dependency_resolvers": [],
        "container_resolvers": [],
        "enable_celery_tasks": False,
        "static_enabled": False,
        "log_level": "WARNING",
    }


def _upload_tool() -> Path:
    [tool] = Path(sys.prefix).glob(
        "lib/*/site-packages/galaxy/tools/bundled/data_source/upload.xml"
    )
    return tool


@contextmanager
def galaxy(folder: Path, config: dict) -> Iterator[str]:
    """Gives its address."""
    (folder / "galaxy.yml").write_text(json.dumps({"galaxy": config}))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    app = "galaxy.webapps.galaxy.fast_factory:factory"
    command = [sys.executable, "-m", "uvicorn", "--factory", app, "--host", "127.0.0.1"]
    with subprocess.Popen(
        [*command, "--port", str(port), "--no-access-log"],
        cwd=folder,
        env=os.environ | {"GALAXY_CONFIG_FILE": str(folder / "galaxy.yml")},
    ) as server:
        try:
            while not _answers(f"{url}/api/version"):
                if server.poll() is not None:
                    sys.exit("Galaxy did not start.")
                time.sleep(1)
            yield url
        finally:
            server.terminate()


def _answers(url: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(url):
        return True
    return False


def main() -> None:
    environment, key = Path(sys.argv[1]).absolute(), secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generate = [environment / "bin/python", HERE / "generate.py", folder / "tools"]
        subprocess.run([*generate, "--test-data"], check=True, stderr=subprocess.DEVNULL)
        files = sorted(folder.glob("tools/*.xml"))
        if unclean := [
            f.name for f in files if not lint_tool_source(get_tool_source(f), "warn", "warn")
        ]:
            sys.exit(f"These do not lint clean: {unclean}")
        with galaxy(folder, settings(folder, environment, key)) as url:
            failed = run_tool_tests(url, key, sys.argv[2:] or [file.stem for file in files], folder)
    sys.exit(f"These failed: {failed}" if failed else 0)


def run_tool_tests(url: str, key: str, tools: list[str], folder: Path) -> list[str]:
    interactor = GalaxyInteractorApi(
        galaxy_url=url,
        master_api_key=key,
        api_key=None,
        keep_outputs_dir=None,
        test_data=[str(folder / "tools/test-data")],
    )

    def passes(tool: str) -> bool:
        try:
            for index in range(len(interactor.get_tool_tests(tool))):
                history = interactor.new_history()
                verify_tool(tool, interactor, test_index=index, test_history=history, quiet=True)
        except Exception as error:
            print(f"FAILED {tool}: {error!r}", flush=True)
            return False
        print(f"passed {tool}", flush=True)
        return True

    with ThreadPoolExecutor(3) as pool:
        return [
            tool for tool, passed in zip(tools, pool.map(passes, tools), strict=True) if not passed
        ]


if __name__ == "__main__":
    main()
