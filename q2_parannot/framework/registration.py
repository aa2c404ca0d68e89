"""Registering actions with each argument's type and help side by side."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, get_args, get_origin

from qiime2.plugin import Citations, Float, Int, Metadata, Plugin, Range, Str, Threads

CITATIONS = Citations.load("citations.bib", package="q2_parannot")

COUNT = Int % Range(1, None)
WHOLE = Int % Range(0, None)
NOT_NEGATIVE = Float % Range(0, None)
FRACTION = Float % Range(0, 1, inclusive_end=True)
PERCENT = Float % Range(0, 100, inclusive_end=True)


class Field(NamedTuple):
    """An input, parameter or output."""

    type: Any
    help: str


THREADS = Field(
    Threads,
    "Threads inside each task; 0 or 'auto' means one for each available CPU. A parallel run "
    "uses this many times its number of workers.",
)
SAMPLE_METADATA = Field(
    Metadata, "A row for each sample, with columns to group, order and label the samples by."
)
# Provenance holds parameters, and a task is reused only if they are the same.
VERSIONS = Field(
    Str, "Not used, only recorded: the program's version and the reference's checksum."
)


def register_action(
    plugin: Plugin,
    function: Callable,
    name: str,
    *,
    inputs: Mapping[str, Field],
    parameters: Mapping[str, Field],
    outputs: Mapping[str, Field] = {},
    citations: tuple[str, ...] = (),
    examples: tuple[Callable, ...] = (),
) -> None:
    """Register a method; a pipeline if it takes `ctx`; a visualizer if it takes `output_dir`.

    Its docstring is its help.
    """
    first = next(iter(inspect.signature(function).parameters), None)
    registry = {"ctx": plugin.pipelines, "output_dir": plugin.visualizers}.get(
        str(first), plugin.methods
    )
    hints = {} if is_pipeline(function) else function.__annotations__  # 2024.5 rejects a pipeline's
    function.__annotations__ = {key: _view(hint) for key, hint in hints.items()}
    results = {"outputs": list(_types(outputs).items()), "output_descriptions": _help(outputs)}
    registry.register_function(
        function=function,
        name=name,
        description=" ".join((function.__doc__ or "").split()),
        inputs=_types(inputs),
        input_descriptions=_help(inputs),
        parameters=_types(parameters),
        parameter_descriptions=_help(parameters),
        **(results if outputs else {}),
        citations=[CITATIONS[key] for key in citations],
        examples={example.__name__: example for example in examples},
    )


def is_pipeline(function: Callable) -> bool:
    return "ctx" in inspect.signature(function).parameters


def register_stored_types(plugin: Plugin, formats_by_type: Mapping[Any, type]) -> None:
    """Register semantic types with the formats that store them, and describe them."""
    plugin.register_semantic_types(*formats_by_type)
    plugin.register_formats(*formats_by_type.values())
    for semantic_type, format_ in formats_by_type.items():
        plugin.register_artifact_class(semantic_type, format_, description=format_.__doc__)


def _view(hint: Any) -> Any:
    """Simplify a type hint for QIIME 2: bare classes, and a plain tuple for several outputs."""
    if get_origin(hint) is tuple:
        return tuple(map(_view, get_args(hint)))
    return _view(get_args(hint)[0]) if get_args(hint) else hint  # list[X] and X | None


def _types(fields: Mapping[str, Field]) -> dict[str, Any]:
    return {name: field.type for name, field in fields.items()}


def _help(fields: Mapping[str, Field]) -> dict[str, str]:
    return {name: field.help for name, field in fields.items()}


class Transformers(list[Callable]):
    """A decorator that collects a module's transformers until there is a plugin for them."""

    def __call__(self, function: Callable) -> Callable:
        self.append(function)
        return function

    def register(self, plugin: Plugin) -> None:
        for function in self:
            plugin.register_transformer(function)
