from concurrent.futures import Future

import pytest
from parsl.executors.high_throughput.errors import WorkerLost

from q2_parannot.errors import RunError
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.running.tasks import ATTEMPTS, run_tasks


@pytest.mark.parametrize(
    "error, raised, attempts",
    [(WorkerLost(0, "node"), RunError, ATTEMPTS), (ValueError("bad input"), ValueError, 1)],
)
def test_only_lost_tasks_are_tried_again_and_not_for_ever(error, raised, attempts):
    started = []

    def start():
        started.append(Future())
        started[-1].set_exception(error)
        return started[-1]

    message = f"lost its worker {ATTEMPTS} times" if raised is RunError else "^bad input$"
    with pytest.raises(raised, match=message):
        run_tasks("test", [start], bool)
    assert len(started) == attempts


def test_scratch_in_use_is_left_alone(tmp_path):
    with scratch_folder(tmp_path) as first, scratch_folder(tmp_path) as second:
        assert first.is_dir() and first != second
    assert not list(tmp_path.iterdir())
