import sys

import pytest

from q2_parannot.errors import ProgramError
from q2_parannot.running.programs import run_program

USAGE = [f"usage {number}" for number in range(500)]


@pytest.mark.parametrize(
    "said, quoted",
    [
        ([], []),
        (["Error: one", "", "two"], ["Error: one", "two"]),
        (["bad flag", *USAGE], ["bad flag", "...", *USAGE[-8:]]),
        (
            ["Settings:", "a", "Error: cause", "Error: effect", *USAGE],
            ["Settings:", "...", "Error: cause", "...", *USAGE[-8:]],
        ),
    ],
)
def test_a_failure_quotes_the_first_error_and_the_last_lines(said, quoted, tmp_path):
    (tmp_path / "said").write_text("\n".join(said))
    command = [sys.executable, "-c", "raise SystemExit(open('said').read())"]
    with pytest.raises(ProgramError) as raised:
        run_program(command, package="Python", cwd=tmp_path)
    assert str(raised.value).splitlines()[1:] == ["failed with status 1:", *quoted]


def test_bowtie2s_objection_is_not_lost_behind_its_usage(tmp_path):
    with pytest.raises(ProgramError, match="unrecognized option"):
        run_program(["bowtie2", "--no-such-flag"], package="Bowtie2", cwd=tmp_path)
