"""Lets q2-types and q2cli 2024.5 run on rachis, the framework's name since 2026.

Installed into the private environment only, and imported there at start-up.
"""

import importlib
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType


class RachisAsQiime2(Loader):
    """An import hook that answers `qiime2` and its submodules with those of `rachis`."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.partition(".")[0] == "qiime2" else None

    def exec_module(self, placeholder: ModuleType) -> None:
        module = importlib.import_module(placeholder.__name__.replace("qiime2", "rachis", 1))
        if module.__name__ == "rachis.sdk.parallel_config":
            vars(module)["get_config_from_file"] = module.load_config_from_file
        sys.modules[placeholder.__name__] = module


sys.meta_path.insert(0, RachisAsQiime2())
