"""Pictures, and features computed from pictures."""

import sklearn.datasets
from sklearn.utils import Bunch

from kernellab.datasets._files import read_arrays, read_credit


def load_faces() -> Bunch:
    """Load ten grey photographs of each of 40 people.

    Returns
    -------
    Bunch
        ``images`` (400, 56, 46), from 0 (black) to 1 (white); ``X`` (400, 2576), the same with
        one image a row; ``y``, the person, sorted; ``credit``.
    """
    arrays = read_arrays("faces")
    images = arrays["X"] / 255
    return Bunch(
        X=images.reshape(len(images), -1),
        y=arrays["y"].astype(int),
        images=images,
        credit=read_credit("faces"),
    )


def load_digits() -> Bunch:
    """Load scikit-learn's 1,797 handwritten digits.

    Returns
    -------
    Bunch
        ``images`` (1797, 8, 8), from 0 (paper) to 16 (ink); ``X`` (1797, 64), the same with one
        image a row; ``y``, the digit; ``credit``.
    """
    digits = sklearn.datasets.load_digits()
    return Bunch(X=digits.data, y=digits.target, images=digits.images, credit=read_credit("digits"))


def load_mfeat() -> Bunch:
    """Load 2,000 handwritten digits, each described in three ways.

    Returns
    -------
    Bunch
        ``fou`` (2000, 76), Fourier coefficients of the outline; ``pix`` (2000, 240), a 16 × 15
        picture; ``mor`` (2000, 6), measures of shape; ``y``, the digit, sorted; ``credit``.
    """
    arrays = read_arrays("mfeat")
    views = {view: arrays[view].astype(float) for view in ("fou", "pix", "mor")}
    return Bunch(**views, y=arrays["y"].astype(int), credit=read_credit("mfeat"))


def load_photo() -> Bunch:
    """Load scikit-learn's colour photograph of a Chinese palace.

    Returns
    -------
    Bunch
        ``image`` (427, 640, 3), red, green and blue from 0 to 1; ``X`` (273280, 3), the same
        with one pixel a row; ``credit``.
    """
    image = sklearn.datasets.load_sample_image("china.jpg") / 255
    return Bunch(X=image.reshape(-1, 3), image=image, credit=read_credit("photo"))
