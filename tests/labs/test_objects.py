"""The labs on strings and graphs, against values worked out by hand."""

import pytest

from kernellab import labs


def test_two_strings_list_what_they_share():
    lab = labs.two_strings("banana", "bandana")
    lab.set(length=2)
    assert lab.caption == "k(a, b) = 7, normalised 0.82.\nShared: an, na, ba."
    lab.set(a="cat", b="cart", kernel="subsequence")
    assert lab.caption.startswith("k(a, b) = 0.1016")
    lab.set(a="a b", b="c b", kernel="weighted degree")
    assert lab.caption.endswith("Shared: ␣ at 1, b at 2, ␣b at 1.")
    lab.set(b="xyz")
    assert lab.caption == "k(a, b) = 0, normalised 0.00.\nShared: nothing."


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "typed", ["日本語", "भारत", "مصر", "שלום", "🙂🧬🙂", "$^$", r"\$x$", "<b>", "a\tb"]
)
def test_any_script_is_counted_and_stays_text(typed):
    lab = labs.two_strings(typed, typed)
    assert "normalised 1.00" in lab.caption and typed[:3] in lab.caption
    assert lab.messages == []
    assert "image/png" in lab._repr_mimebundle_()


def test_an_empty_or_long_string_gets_a_sentence():
    for typed in ["", "a" * 61]:
        assert labs.two_strings(typed).messages == ["Type from 1 to 60 characters in each box."]


def test_relabelling_adds_up_round_by_round():
    lab = labs.relabel()  # six carbons and a nitro group each, with F in one and Cl in the other
    assert "= 22.\nSo far k(a, b) = 63," in lab.caption
    lab.set(round=0)
    assert "6·6" in lab.caption and "k(a, b) = 41," in lab.caption
    lab.set(b=lab["a"], round=4)
    assert "normalised 1.00" in lab.caption
