"""What every wrapper has in common."""

from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from q2_parannot import __version__

_QIIME2_DOI = "10.1038/s41587-019-0209-9"


class Tool:
    def __init__(self, name: str, description: str, help_: str, dois: Iterable[str]) -> None:
        self.id = f"parannot_{name.replace('-', '_')}"
        self.command = ["#from shlex import quote"]
        self._root = Element(
            "tool",
            id=self.id,
            name=f"parannot {name}",
            version=f"{__version__}+galaxy0",
            profile="23.0",
        )
        add(self._root, "description", description)
        needs = add(self._root, "requirements")
        add(needs, "requirement", "q2-parannot", type="package", version=__version__)
        self._command = add(self._root, "command", detect_errors="exit_code")
        self.inputs = add(self._root, "inputs")
        self._outputs = add(self._root, "outputs")
        self._tests = add(self._root, "tests")
        self.test = add(self._tests, "test")
        add(self._root, "help", help_)
        citations = add(self._root, "citations")
        for doi in [*dois, _QIIME2_DOI]:
            add(citations, "citation", doi, type="doi")

    def add_output(self, name: str, semantic_type: str) -> None:
        """The command must write it as out/<name>.qza, or .qzv."""
        kind = "qzv" if semantic_type == "Visualization" else "qza"
        label = f"${{tool.name}} on ${{on_string}}: {name}"
        file = f"out/{name}.{kind}"
        add(self._outputs, "data", name=name, format=kind, label=label, from_work_dir=file)
        checks = add(add(self.test, "output", name=name, ftype=kind), "assert_contents")
        member = add(checks, "has_archive_member", path=r"[^/]+/metadata\.yaml")
        add(member, "has_text", text=f"type: {semantic_type}")

    def add_quoting_test(self, key: str) -> None:
        """The same test with awkward text, which must come back whole in the refusal."""
        awkward = "[Clostridium] it's $(a); #b"
        test = add(self._tests, "test", expect_failure="true")
        for field in self.test.iter("param"):
            add(
                test,
                "param",
                **field.attrib | ({"value": awkward} if field.get("name") == key else {}),
            )
        add(add(test, "assert_stderr"), "has_text", text=awkward)

    def text(self) -> str:
        self._command.text = "\n".join(["", *self.command, ""])
        self.test.set("expect_num_outputs", str(len(self._outputs)))
        indent(self._root)
        note = "<!-- Written by recipes/galaxy/generate.py. -->"
        return f"{note}\n{tostring(self._root, 'unicode')}\n"


def add(parent: Element, tag: str, content: str | None = None, **attributes: Any) -> Element:
    given = {name: str(value) for name, value in attributes.items() if value is not None}
    child = SubElement(parent, tag, given)
    child.text = content
    return child


def quoted(expression: str) -> str:
    """Cheetah that makes one shell word of a value, whatever it holds."""
    return f"${{quote(str({expression}))}}"
