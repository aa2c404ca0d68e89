"""A wrapper for an action, from its registration."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from example_calls import example_arguments
from qiime2.sdk import Action
from tool_xml import Tool, add, quoted

_NUMBERS = {"Int": "integer", "Float": "float"}


def action_tool(action: Action, test_data: Path | None) -> Tool:
    name = action.id.replace("_", "-")
    dois = (citation.fields["doi"] for citation in action.citations)
    tool = Tool(name, action.name, action.description, dois)
    tool.command.append(f"qiime parannot {name}")
    for key, spec in action.signature.inputs.items():
        _add_artifact(tool, key, spec)
    for key, spec in action.signature.parameters.items():
        _add_parameter(tool, key, spec)
    if action.type == "pipeline":
        tool.command.append("--no-recycle")  # jobs must not share a pool
    tool.command.append("--output-dir out --verbose")
    for key, value in example_arguments(action).items():
        _add_test_value(tool, key, value, test_data)
    for key, spec in action.signature.outputs.items():
        # Where the type depends on the input's, only its outer name is known here.
        tool.add_output(
            key, str(spec.qiime_type) if spec.qiime_type.is_concrete() else spec.qiime_type.name
        )
    if action.id == "search_blast":
        tool.add_quoting_test("include_taxa")
    return tool


def _field(tool: Tool, key: str, spec: Any, type_: str, **more: Any) -> Element:
    label = key.replace("_", "-")  # as the manual has it
    return add(
        tool.inputs, "param", name=key, type=type_, label=label, help=spec.description, **more
    )


def _if_given(tool: Tool, condition: str, *words: str) -> None:
    tool.command += [f"#if {condition}", *words, "#end if"]


def _add_artifact(tool: Tool, key: str, spec: Any) -> None:
    field = _field(tool, key, spec, "data", format="qza", optional=_flag(spec.has_default()))
    is_list = spec.qiime_type.name == "List"
    types = sorted(set(map(str, spec.qiime_type.fields[0] if is_list else spec.qiime_type)))
    what = "Artifacts" if is_list else "An artifact"
    field.set("help", f"{spec.description} {what} of type {' or '.join(types)}.")
    if len(types) == 1:  # Galaxy can then refuse the wrong one before the job
        add(
            field,
            "validator",
            type="dataset_metadata_equal",
            metadata_name="semantic_type",
            value=types[0],
        )
    option = f"--i-{key.replace('_', '-')}"
    words = [f"{option} {quoted(f'${key}')}"]
    if is_list:
        field.set("multiple", "true")
        words = [f"#for $item in ${key}", f"{option} {quoted('$item')}", "#end for"]
    if spec.has_default():
        _if_given(tool, f"${key}", *words)
    else:
        tool.command += words


def _add_parameter(tool: Tool, key: str, spec: Any) -> None:
    dashed, tree = key.replace("_", "-"), spec.qiime_type.to_ast()
    if tree["type"] == "variable":  # of a TypeMap, whose first row is the widest
        tree = tree["mapping"][0][tree["index"]]
    kind, option = tree["name"], f"--p-{dashed}"
    optional = _flag(spec.default is None)
    if kind == "Threads":
        tool.command.append(rf'{option} "\${{GALAXY_SLOTS:-1}}"')
    elif kind.startswith("Metadata"):
        _field(tool, key, spec, "data", format="tabular,qiime2.tabular", optional=optional)
        words = [f"--m-{dashed}-file {quoted(f'${key}')}"]
        if kind == "MetadataColumn":
            _verbatim(
                add(
                    tool.inputs,
                    "param",
                    name=f"{key}_column",
                    type="text",
                    label="Name of that column",
                )
            )
            words.append(f"--m-{dashed}-column={quoted(f'${key}_column')}")
        _if_given(tool, f"${key}", *words)
    elif kind == "Bool":
        field = _field(tool, key, spec, "select", optional=optional)
        for value, word in {True: "yes", False: "no"}.items():
            add(
                field,
                "option",
                word,
                value=word,
                selected="true" if spec.default is value else None,
            )
        _if_given(tool, f"str(${key}) == 'yes'", option)
        _if_given(tool, f"str(${key}) == 'no'", f"--p-no-{dashed}")
    elif kind == "List":
        if choices := _limits(tree["fields"][0]).get("choices"):
            _add_choices(
                _field(tool, key, spec, "select", multiple="true", optional=optional), choices, None
            )
            items = f"str(${key}).split(',') if ${key} else []"
        else:
            field = _field(tool, key, spec, "text", area="true", optional=optional)
            field.set("help", f"{spec.description} One on each line.")
            _verbatim(field)
            items = f"filter(None, map(str.strip, str(${key}).splitlines())) if ${key} else []"
        tool.command += [f"#for $item in ({items})", f"{option}={quoted('$item')}", "#end for"]
    else:
        _add_value(tool, key, spec, tree, optional)
        _if_given(tool, f"str(${key}) not in ('', 'None')", f"{option}={quoted(f'${key}')}")


def _add_value(tool: Tool, key: str, spec: Any, tree: dict, optional: str) -> None:
    limits = _limits(tree)
    if tree["name"] in _NUMBERS:
        # QIIME 2 still refuses a bound that its range leaves out.
        low, high = limits.get("range", (None, None))
        number = _NUMBERS[tree["name"]]
        _field(tool, key, spec, number, value=spec.default, min=low, max=high, optional=optional)
    elif "choices" in limits:
        _add_choices(
            _field(tool, key, spec, "select", optional=optional), limits["choices"], spec.default
        )
    else:
        _verbatim(_field(tool, key, spec, "text", value=spec.default, optional=optional))


def _limits(tree: dict) -> dict:
    return tree["predicate"] or {}


def _add_choices(field: Element, choices: list[str], default: str | None) -> None:
    for choice in choices:
        add(field, "option", choice, value=choice, selected="true" if choice == default else None)


def _verbatim(field: Element) -> None:
    """Galaxy would rewrite "[Clostridium]". The command quotes the text instead."""
    add(field, "sanitizer", sanitize="false")


def _flag(value: bool) -> str:
    return str(value).lower()


def _add_test_value(tool: Tool, key: str, value: Any, test_data: Path | None) -> None:
    items = value if isinstance(value, list) else [value]
    kind = getattr(items[0], "var_type", None)
    if kind is None:
        add(tool.test, "param", name=key, value="\n".join(map(str, items)))
        return
    ending, ftype = ("qza", "qza") if kind == "artifact" else ("tsv", "tabular")
    numbers = range(1, len(items) + 1) if items is value else [""]
    files = [f"{tool.id}.{key}{number}.{ending}" for number in numbers]
    add(tool.test, "param", name=key, value=",".join(files), ftype=ftype)
    if kind == "column":
        add(tool.test, "param", name=f"{key}_column", value=value.execute().name)
    if test_data:
        for item, file in zip(items, files, strict=True):
            item.execute().save(str(test_data / file))
