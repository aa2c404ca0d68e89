"""The middle of every pipeline: one task for each part, in parallel when parsl is configured."""

from collections.abc import Callable, Iterable
from typing import Any

from qiime2.sdk.proxy import Proxy
from tqdm import tqdm

# QIIME 2 exports no names for these that hold across the releases we support.
Artifact = Any
Context = Any


def action(ctx: Context, function: Callable) -> Callable[..., Any]:
    """A registered function as a step of a pipeline. Calling it waits for its outputs."""
    submit = ctx.get_action("parannot", function.__name__)
    return lambda **arguments: [_finished(output) for output in submit(**arguments)]


def scatter(ctx: Context, worker: Callable, tasks: Iterable[dict[str, Any]]) -> list[Artifact]:
    """Run a one-output method with each set of arguments. Outputs keep the tasks' order."""
    submit = ctx.get_action("parannot", worker.__name__)
    tasks = list(tasks)
    outputs = []
    with tqdm(
        desc=worker.__name__.strip("_").replace("_", " "), total=len(tasks), unit=" tasks"
    ) as bar:
        # Everything is submitted before anything is awaited. Serial and resumed tasks come
        # back finished, and a later step cannot take a mixture of those and pending ones.
        for arguments in tasks:
            [output] = submit(**arguments)
            outputs.append(output)
            bar.update(not isinstance(output, Proxy))
        for number, output in enumerate(outputs):
            outputs[number] = _finished(output)
            bar.update(isinstance(output, Proxy))
    return outputs


def _finished(output: Any) -> Any:
    return output.result() if isinstance(output, Proxy) else output
