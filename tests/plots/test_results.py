"""Photographs, palettes, tables of scores and forecasts."""

import numpy as np
import pytest

from kernellab import plots

COLOURS = np.random.default_rng(0).random((12, 3))


def test_a_photo_grid_keeps_each_image_in_its_row_and_column():
    grey = COLOURS.reshape(4, 3, 3)
    axes = plots.photo_grid({"top": grey[:2], "bottom": grey[2:]}, ["a", "b"]).axes
    assert np.array_equal([ax.images[0].get_array() for ax in axes], grey)
    assert [ax.get_title() for ax in axes] == ["a", "b", "", ""]
    assert [ax.get_ylabel() for ax in axes] == ["top", "", "bottom", ""]


def test_pixels_and_palette_stand_at_their_red_and_blue_in_their_own_colours():
    drawn = plots.colour_cloud(COLOURS, COLOURS[:2]).axes[0].collections
    for dots, colours in zip(drawn, [COLOURS, COLOURS[:2]], strict=True):
        assert np.allclose(dots.get_offsets(), colours[:, [0, 2]])
        assert np.allclose(dots.get_facecolors()[:, :3], colours)


def test_the_photograph_stands_beside_its_colours():
    left, right = plots.photo_and_colours(COLOURS.reshape(3, 4, 3), COLOURS[:5]).axes
    assert np.allclose(left.images[0].get_array().reshape(-1, 3), COLOURS)
    assert len(right.collections[0].get_offsets()) == 5


def test_a_number_grid_writes_all_but_the_zeros_in_their_cells():
    ax = plots.number_grid([[0, 97.25, 1]], ["r"], "abc", "across", "down").axes[0]
    assert {t.get_position(): t.get_text() for t in ax.texts} == {(1, 0): "97.2", (2, 0): "1"}
    assert [label.get_text() for label in ax.get_xticklabels()] == list("abc")
    with pytest.raises(ValueError, match="2 columns"):
        plots.number_grid([[1, 2, 3]], ["r"], "ab", "across", "down")


def test_reliability_draws_what_came_true_against_what_was_stated():
    ax = plots.reliability({"mine": [0.1, 0.3, 0.8, 0.8]}, [0, 1, 1, 1], bins=2).axes[0]
    assert np.allclose(ax.lines[1].get_xydata(), [[0.2, 0.5], [0.8, 1]])


def test_two_distances_puts_the_ordinary_one_across():
    ax = plots.two_distances([1, 2], [5, 3]).axes[0]
    assert ax.lines[0].get_xydata().tolist() == [[1, 5], [2, 3]]
    assert ax.get_xlabel() == "ordinary distance"
