"""Tables of numbers from instruments."""

from numbers import Integral

import numpy as np
import sklearn.datasets
from sklearn.utils import Bunch, check_scalar

from kernellab.datasets._files import read_arrays, read_credit

SHUTTLE_TRAINING_ROWS = 43_500


def load_shuttle() -> Bunch:
    """Load 58,000 sensor readings from a space shuttle, in seven operating states.

    Returns
    -------
    Bunch
        ``X`` (58000, 9), unscaled; ``y``, the state; ``classes``, the states' names; ``train``,
        true for the published 43,500 training rows; ``credit``.
    """
    arrays = read_arrays("shuttle")
    return Bunch(
        X=arrays["X"].astype(float),
        y=arrays["y"].astype(int),
        classes=arrays["classes"],
        train=np.arange(len(arrays["y"])) < SHUTTLE_TRAINING_ROWS,
        credit=read_credit("shuttle"),
    )


def load_shuttle_anomalies(n_train: int | None = 2000) -> Bunch:
    """Load the shuttle readings as an outlier problem.

    The labels are operating states, not recorded malfunctions. By convention ``Rad.Flow`` is
    normal, ``High`` is dropped, and the five rare states are the anomalies.

    Parameters
    ----------
    n_train : int or None
        How many normal training rows to take, from the first on. ``None`` takes all 34,108.

    Returns
    -------
    Bunch
        ``X_train`` (n_train, 9), all normal; ``X_test`` (12345, 9); ``is_anomaly``, true for
        867 of the test rows; ``credit``. The readings are unscaled.

    Examples
    --------
    >>> shuttle = load_shuttle_anomalies()
    >>> shuttle.X_train.shape, int(shuttle.is_anomaly.sum())
    ((2000, 9), 867)
    """
    shuttle = load_shuttle()
    state = shuttle.classes[shuttle.y]
    normal = state == "Rad.Flow"
    X_train = shuttle.X[shuttle.train & normal]
    if n_train is not None:
        check_scalar(n_train, "n_train", Integral, min_val=1, max_val=len(X_train))
    test = ~shuttle.train & (state != "High")
    return Bunch(
        X_train=X_train[:n_train],
        X_test=shuttle.X[test],
        is_anomaly=~normal[test],
        credit=shuttle.credit,
    )


def load_breast_cancer() -> Bunch:
    """Load scikit-learn's measurements of cell nuclei from 569 breast tumours.

    Returns
    -------
    Bunch
        ``X`` (569, 30), unscaled; ``y``, 0 for malignant and 1 for benign; ``classes``;
        ``feature_names``; ``credit``.
    """
    tumours = sklearn.datasets.load_breast_cancer()
    return Bunch(
        X=tumours.data,
        y=tumours.target,
        classes=tumours.target_names,
        feature_names=tumours.feature_names,
        credit=read_credit("breast_cancer"),
    )


def load_co2() -> Bunch:
    """Load 2,225 weekly readings of carbon dioxide at Mauna Loa, 1958 to 2001.

    Returns
    -------
    Bunch
        ``X`` (2225, 1), the year with its fraction; ``y``, parts per million; ``date``, as
        ``datetime64``; ``credit``. Weeks without a reading are left out.
    """
    arrays = read_arrays("co2")
    dates = [f"{day[:4]}-{day[4:6]}-{day[6:]}" for day in arrays["date"].astype(str)]
    return Bunch(
        X=arrays["year"][:, None],
        y=arrays["co2"],
        date=np.array(dates, dtype="datetime64[D]"),
        credit=read_credit("co2"),
    )
