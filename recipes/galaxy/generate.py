"""Write the Galaxy wrappers from the plugin's registrations."""

import argparse
from pathlib import Path

from action_tools import action_tool
from import_tools import IMPORTS, import_tool
from qiime2.sdk import PluginManager

# These would let a user point the server at any file or host.
_SERVER_PARAMETERS = {"path", "url"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--test-data", action="store_true", help="also write the tests' inputs")
    options = parser.parse_args()
    test_data = options.folder / "test-data" if options.test_data else None
    (test_data or options.folder).mkdir(parents=True, exist_ok=True)

    tools = [import_tool(name, spec, test_data) for name, spec in IMPORTS.items()]
    for name, action in PluginManager().plugins["parannot"].actions.items():
        if not name.startswith("_") and _SERVER_PARAMETERS.isdisjoint(action.signature.parameters):
            tools.append(action_tool(action, test_data))
    for tool in tools:
        (options.folder / f"{tool.id}.xml").write_text(tool.text(), encoding="utf-8")


if __name__ == "__main__":
    main()
