import random

import pytest
import xxhash

from q2_parannot.files.checksums import _WINDOW_BYTES, checksum


@pytest.mark.parametrize("size", [0, 1, _WINDOW_BYTES, 2 * _WINDOW_BYTES + 1])
def test_a_checksum_is_that_of_the_whole_file(size, tmp_path):
    content = random.Random(size).randbytes(size)
    (tmp_path / "file").write_bytes(content)
    assert checksum(tmp_path / "file") == xxhash.xxh3_64_hexdigest(content)
