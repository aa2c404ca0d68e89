"""Print docs/actions.md from the plugin's registrations."""

from collections.abc import Iterator
from typing import Any

from qiime2.sdk import Action, PluginManager

OPENING = """\
# Actions

Written by `make generated`. `qiime parannot <action> --help` adds each parameter's range, and an
example. In Python, the actions are in `qiime2.plugins.parannot.actions`, with `_` for `-`.
Pipelines can [run in parallel](parallel.md)."""


def section(action: Action) -> Iterator[str]:
    yield f"\n## {action.id.replace('_', '-')}\n"
    yield f"{'Pipeline. ' * (action.type == 'pipeline')}{action.description}\n"
    yield "| Option | Type or default | Meaning |\n| --- | --- | --- |"
    signature = action.signature
    for prefix, specs in {
        "i": signature.inputs,
        "p": signature.parameters,
        "o": signature.outputs,
    }.items():
        for name, spec in specs.items():
            option = f"--{prefix}-{name}"
            if spec.qiime_type.name.startswith("Metadata"):
                option = f"--m-{name}-file"
                if spec.qiime_type.name == "MetadataColumn":
                    option += f"`, `--m-{name}-column"
            meaning = spec.description if spec.has_description() else "The report."
            meaning = meaning.replace("|", r"\|")  # or it would end the cell
            yield f"| `{option.replace('_', '-')}` | {_type_or_default(prefix, spec)} | {meaning} |"


def _type_or_default(prefix: str, spec: Any) -> str:
    if prefix == "p":
        return (
            "required"
            if not spec.has_default()
            else ""
            if spec.default is None
            else f"`{spec.default}`"
        )
    types = ", ".join(f"`{name}`" for name in sorted({str(member) for member in spec.qiime_type}))
    return types + " (optional)" * spec.has_default()


if __name__ == "__main__":
    print(OPENING)
    for name, action in sorted(PluginManager().plugins["parannot"].actions.items()):
        if not name.startswith("_"):
            print(*section(action), sep="\n")
