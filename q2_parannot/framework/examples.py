"""Helpers for usage examples.

q2galaxy makes a tool's test of each example. So an example calls one action, its own, and its
assertions match whole lines.
"""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
from qiime2 import Artifact, Metadata
from qiime2.sdk.usage import Usage

from q2_parannot.files.scratch import scratch_folder


def imported(
    semantic_type: str, format_: str, write: Callable[[Path], Path]
) -> Callable[[], Artifact]:
    """Make a factory that imports what `write` puts in a scratch folder."""

    def factory() -> Artifact:
        with scratch_folder() as scratch:
            return Artifact.import_data(semantic_type, str(write(scratch)), format_)

    return factory


def outputs_of(use: Any, step: Callable[[Any], Any], *names: str, prefix: str = "") -> list[Any]:
    """Offer some outputs of `step` as ready inputs. It runs unseen, and only if they are wanted."""
    outputs = cache(lambda: step(Usage()))

    def made(name: str) -> Artifact:
        return getattr(outputs(), name).execute()

    return [use.init_artifact(prefix + name, partial(made, name)) for name in names]


def sample_metadata(use: Any, column: str, values: dict[str, str]) -> Any:
    """Make metadata of one column, from each sample's value."""
    frame = pd.Series(values, name=column).rename_axis("sample-id").to_frame()
    return use.init_metadata("metadata", lambda: Metadata(frame))


def run(use: Any, action: str, outputs: list[str], prefix: str = "", **arguments: Any) -> Any:
    """Call one of our actions in a usage example, naming each output `prefix` plus its name."""
    return use.action(
        use.UsageAction("parannot", action),
        use.UsageInputs(**arguments),
        use.UsageOutputNames(**{name: prefix + name for name in outputs}),
    )
