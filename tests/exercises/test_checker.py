"""What a student reads under a check."""

import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import kernellab as kl
from kernellab.exercises import NotAttempted, WrongAnswer, check, pictures
from kernellab.exercises.catalogue import exercises
from kernellab.exercises.checker import judge
from kernellab.exercises.verdicts import Interrupted


def right(A, B, sigma):
    return np.exp(-cdist(A, B, "sqeuclidean") / (2 * sigma**2))


def verdict_on(answer, seed=0):
    return judge(exercises()["05.rbf"], {"rbf": answer}, seed)


def test_check_finds_the_answer_where_it_is_called(capsys):
    exec('check("05.rbf")', {"check": check, "rbf": right})
    assert capsys.readouterr() == ("05.rbf: solved.\n", "")
    with pytest.raises(NotAttempted, match=r"05\.rbf: not attempted\. rbf is not defined"):
        check("05.rbf")
    with pytest.raises(ValueError, match="no exercise"):
        check("05.typo")


def test_the_smallest_failing_input_is_shown_with_expected_and_got():
    text = str(verdict_on(lambda A, B, sigma: np.ones((len(A), len(B)))))
    assert "A = [[0]]" in text and "sigma = 3.0" in text and "got = [[1]]" in text
    assert "expected = [[0.800737]]" in text or "expected = [[0.411112]]" in text


def test_shape_comes_first_and_nothing_broadcasts():
    verdict = verdict_on(lambda *inputs: right(*inputs)[None])
    assert "shape (1, 1), not an array of shape (1, 1, 1)" in verdict.problem


def test_a_hint_is_given_only_if_it_explains_every_case():
    verdict = verdict_on(lambda A, B, sigma: right(A, B, sigma) ** (2 if len(A) == 1 else 3))
    assert isinstance(verdict, WrongAnswer) and verdict.hint == ""


def test_inputs_are_fresh_unless_a_seed_is_given():
    def largest_input(seed):
        seen = []
        verdict_on(lambda A, B, sigma: seen.append(A.tolist()), seed)
        return seen[-1]

    assert largest_input(None) != largest_input(None)
    assert largest_input(3) == largest_input(3)


@pytest.mark.parametrize("form", [np.ndarray.tolist, pd.DataFrame, np.float32, np.complex128, iter])
def test_other_forms_pass(form):
    assert verdict_on(lambda *inputs: form(right(*inputs))) is None


def test_changing_the_inputs_harms_neither_the_verdict_nor_the_evidence():
    def vandal(A, B, sigma):
        K = right(A, B, sigma)
        A[:], B[:] = 777, 777
        return K

    assert verdict_on(vandal) is None
    assert "777" not in str(verdict_on(lambda *inputs: -vandal(*inputs)))


def test_an_exception_shows_the_student_s_line_and_no_other():
    def rbf(A, B, sigma):
        return np.linalg.inv(np.zeros((2, 2)))

    shown = "\n".join(verdict_on(rbf)._render_traceback_())
    assert "LinAlgError: Singular matrix" in shown
    assert "return np.linalg.inv(np.zeros((2, 2)))" in shown
    assert shown.count(", line ") == 1 and "kernellab" not in shown


def test_the_usual_slips_are_named():
    def endless(A, B, sigma):
        return endless(A, B, sigma)

    def interrupted(A, B, sigma):
        raise KeyboardInterrupt

    assert "return" in verdict_on(lambda *_: None).hint
    assert "rbf(A, B, sigma)" in verdict_on(lambda A, B: 0).hint
    assert "should be a function" in verdict_on(3.5).problem
    assert "SystemExit" in verdict_on(lambda *_: sys.exit()).problem
    assert "RecursionError" in verdict_on(endless).problem and len(str(verdict_on(endless))) < 600
    assert isinstance(verdict_on(interrupted), Interrupted)


def test_prints_are_quoted_on_failure_and_are_otherwise_silent(capsys, recwarn):
    def chatty(*inputs):
        print("here", "x" * 100_000, file=sys.stderr)
        warnings.warn("careful", stacklevel=1)
        return right(*inputs)

    assert verdict_on(chatty) is None
    text = str(verdict_on(lambda *inputs: -chatty(*inputs)))
    assert "Your code printed:\n    here" in text and len(text) < 1500
    assert capsys.readouterr() == ("", "") and not recwarn


def test_handing_back_is_seen_through_aliases_helpers_and_objects_made_earlier():
    ready = kl.RBF(1.0)

    def helper(A, B):
        return ready(A, B)

    verdict = verdict_on(lambda A, B, sigma: helper(A / sigma, B / sigma))
    assert verdict.problem == "rbf hands the work to kernellab's RBF."
    assert sys.getprofile() is None


def test_the_picture_shows_expected_got_and_their_difference():
    verdict = verdict_on(lambda A, B, sigma: right(A, B, sigma) + (len(A) > 1))
    expected, got, difference = (
        ax.images[0].get_array() for ax in pictures.draw(verdict.picture).axes[:3]
    )
    assert expected.shape == (2, 3)
    assert np.allclose(got, expected + 1) and np.allclose(difference, 1)
