"""A real call of each action, taken from its usage example, to test its wrapper with."""

from typing import Any

from qiime2.sdk import Action
from qiime2.sdk.usage import Usage


class _Recorder(Usage):
    """Notes the arguments of each call. Nothing runs until one's `execute` is called."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: dict[str, dict[str, Any]] = {}

    def action(self, action: Any, inputs: Any, outputs: Any) -> Any:
        self.calls.setdefault(action.action_id, dict(inputs.items()))
        return super().action(action, inputs, outputs)


def example_arguments(action: Action) -> dict[str, Any]:
    recorder = _Recorder()
    next(iter(action.examples.values()))(recorder)
    return recorder.calls[action.id]
