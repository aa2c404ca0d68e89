import json
import shutil
import subprocess
import sys

from q2_parannot.tests.support import run, unavailable

ISOLATED = ["unshare", "--map-root-user", "--net", "--uts"]


def test_blast_attempts_no_connection(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        unavailable("needs a network namespace, to count the packets that BLAST tries to send")
    done = run(*ISOLATED, sys.executable, "-m", "q2_parannot.tests.blast.offline", tmp_path)
    sent = json.loads(done.stdout)
    assert sent.pop("our own connection") > 0
    assert sent == {
        "sharded searches": 0,
        "IDs that the database lacks": 0,
        "a database that has gone": 0,
    }
