import pytest

from .even_depth import relative_depths


@pytest.mark.parametrize(
    ("read_lengths", "paired", "options"),
    [
        ([100], False, {}),
        ([250], True, {}),
        (range(70, 151), True, {}),
        ([150], False, {"preset": "sensitive-local"}),
    ],
)
def test_genes_at_one_depth_get_it_whatever_their_length(read_lengths, paired, options, tmp_path):
    depths, per_base = relative_depths([400, 700, 1800], read_lengths, paired, tmp_path, **options)
    assert depths == pytest.approx([1, 1, 1], rel=0.05)
    assert per_base[0] != pytest.approx(per_base[2], rel=0.1)


@pytest.mark.parametrize(
    ("read_lengths", "paired"),
    [([100], False), ([100], True), ([250], False), ([250], True), (range(100, 251), True)],
)
def test_with_minimap2_they_get_it_whatever_their_neighbours(read_lengths, paired, tmp_path):
    depths, _ = relative_depths(
        [400, 1800] * 2, read_lengths, paired, tmp_path, in_operons=[0, 1], aligner="minimap2"
    )
    assert depths == pytest.approx([1] * 4, rel=0.05)
