"""The SVM against scikit-learn, scikit-learn-intelex and plain cvxopt."""

from collections.abc import Callable, Iterator
from typing import Any

import cvxopt
import numpy as np
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearnex import svm as intelex

import kernellab as kl
from benchmarks.race import Race, close, same_labels
from benchmarks.tables import Table, table

PEERS = {"scikit-learn": svm.SVC, "intelex": intelex.SVC}


def _tables() -> Iterator[Table]:
    yield table("spam")
    for name, rows in [("satellite", None), ("letter", None), ("shuttle", None), ("fashion", 4000)]:
        yield table(name, rows)
        yield table(name, rows, two_classes=True)
    yield table("letter", 10_000)
    yield table("fashion", 10_000)
    yield table("fashion", 10_000, two_classes=True)
    yield table("noisy")


def _described(data: Table) -> str:
    return f"{data}, {len(set(data.y))} classes"


def _same_machine(X: Any) -> Callable[[Any, Any], None]:
    def agree(ours: Any, theirs: Any) -> None:
        values = ours.decision_function(X[:1000]), theirs.decision_function(X[:1000])
        if len(ours.classes_) == 2:
            close(1e-2)(*values)
        else:
            same_labels(*(votes.argmax(axis=1) for votes in values))

    return agree


def _fit(
    work: str,
    data: Table,
    ours: Any,
    target: float,
    peers: dict[str, Any],
    C: float = 1,
    **same: Any,
) -> Race:
    X, y = data.X, data.y
    jobs = {name: lambda peer=peer: peer(C=C, **same).fit(X, y) for name, peer in peers.items()}
    return Race(work, lambda: kl.SVC(ours, C).fit(X, y), jobs, _same_machine(X), target)


def fitting() -> Iterator[Race]:
    """SVC.fit with an RBF kernel"""
    for data in _tables():
        for C in (1, 10):
            yield _fit(f"{_described(data)}, C = {C}", data, data.rbf, 2, PEERS, C)


def _predict(work: str, data: Table, rows: int, targets: dict[str, float]) -> Race:
    ours, Z = kl.SVC(data.rbf).fit(data.X, data.y), data.X[:rows]
    fitted = {name: PEERS[name]().fit(data.X, data.y) for name in targets}
    jobs = {name: lambda peer=peer: peer.predict(Z) for name, peer in fitted.items()}
    return Race(work, lambda: ours.predict(Z), jobs, same_labels, targets)


def predicting() -> Iterator[Race]:
    """SVC.predict on 4,000 rows"""
    for data in _tables():
        if len(data.X) != 10_000:
            yield _predict(_described(data), data, 4000, {"intelex": 2, "scikit-learn": 15})


def other_uses() -> Iterator[Race]:
    """SVC on small data, with other kernels, in a search, and by the QP"""
    plain = {"scikit-learn": svm.SVC}
    for data in (table("spam", 200), table("letter", 200), table("fashion", 200)):
        yield _fit(f"fit, {_described(data)}", data, data.rbf, 1, plain)
        yield _predict(f"predict one row, {_described(data)}", data, 1, {"scikit-learn": 1})
    for data in (table("spam"), table("satellite"), table("letter", 8000, two_classes=True)):
        yield _fit(f"linear, {_described(data)}", data, kl.Linear(), 2, plain, kernel="linear")
        cubic = kl.Polynomial(3, 1, data.gamma)
        yield _fit(f"cubic, {_described(data)}", data, cubic, 2, plain, kernel="poly", coef0=1)
    for data in (table("spam", 500), table("satellite", 3000)):
        yield _search(data)
    for rows, target in [(200, None), (1500, 10)]:
        yield _quadratic_programme(table("spam", rows), target)


def _search(data: Table) -> Race:
    Cs, sigmas = [0.1, 1, 10], data.rbf.sigma * np.array([0.5, 1, 2])

    def scores(machine: Any, grid: dict[str, Any]) -> Any:
        return GridSearchCV(machine, grid).fit(data.X, data.y).cv_results_["mean_test_score"]

    return Race(
        f"GridSearchCV, 3 × 3, {_described(data)}",
        lambda: scores(kl.SVC(kl.RBF()), {"C": Cs, "kernel__sigma": sigmas}),
        {"scikit-learn": lambda: scores(svm.SVC(), {"C": Cs, "gamma": 0.5 / sigmas**2})},
        close(1e-2),
        2,
    )


def _quadratic_programme(data: Table, target: float | None) -> Race:
    X, y, n = data.X, 2.0 * data.y - 1, len(data.y)

    def as_tutorials_do() -> float:
        P = np.outer(y, y) * rbf_kernel(X, gamma=data.gamma)
        parts = (
            P,
            -np.ones(n),
            np.vstack([-np.eye(n), np.eye(n)]),
            np.repeat([0.0, 1], n),
            y[None],
            0.0,
        )
        answer = cvxopt.solvers.qp(*map(cvxopt.matrix, parts), options={"show_progress": False})
        return answer["primal objective"]

    def same_objective(ours: kl.SVC, theirs: float) -> None:
        beta = ours.dual_coef_[0]
        close(1e-5)(beta @ data.rbf(ours.support_vectors_) @ beta / 2 - np.abs(beta).sum(), theirs)

    machine = kl.SVC(data.rbf, solver="qp")
    peers = {"cvxopt, dense G": as_tutorials_do}
    return Race(f'solver="qp", {data}', lambda: machine.fit(X, y), peers, same_objective, target)
