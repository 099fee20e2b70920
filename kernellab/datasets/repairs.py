"""A made-up table with the faults of a real one."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

#: For each job: its usual bill, and the complaints that point to it.
JOBS = {
    "brakes": (25, ["squeals downhill", "slow to stop", "lever feels soft", "scraping noise"]),
    "gears": (60, ["chain skips", "will not shift", "clicks uphill", "lever feels stiff"]),
    "wheel": (40, ["wobbles at speed", "rim is bent", "spoke is loose", "rubs once a turn"]),
}
VAGUE = ["makes a noise", "something rattles", "feels wrong", "needs a check"]
WHEN = ["", "", " since last week", " in the rain", " now and then", " again", " after a trip"]
#: For each kind of bicycle: how much likelier it makes each job, as a logarithm.
KINDS = {"city": (0, 0, 0), "racing": (-1, 1, 0), "mountain": (0, 0, 1), "cargo": (1.5, 0, 0)}


def make_repairs(n_samples: int = 600, *, random_state: int | None = 0) -> "pd.DataFrame":
    """Make up the records of a bicycle workshop. Nothing in them was measured.

    The table has gaps in most columns, and a fifth of its rows repeat another.

    Returns
    -------
    DataFrame
        The numbers ``age_years``, ``km_since_service`` and ``load_kg``; the categories ``kind``
        and ``parked``; the text ``complaint``; the ``job`` that was needed; and the ``bill``,
        which is known only afterwards.

    Examples
    --------
    >>> repairs = make_repairs(100)
    >>> repairs.shape, int(repairs.duplicated().sum())
    ((100, 8), 20)
    """
    import pandas as pd

    rng, n = np.random.default_rng(random_state), n_samples - n_samples // 5
    age, wear, load = rng.normal(size=(3, n))
    kind = rng.choice(list(KINDS), n, p=[0.4, 0.25, 0.25, 0.1])
    outside = rng.random(n) < 0.4
    # Brakes need adjusting when they are new, and replacing when they are old.
    odds = np.column_stack([1.5 * age**2 - 1, 1.5 * wear + outside, 1.5 * load - 1])
    odds += [KINDS[name] for name in kind]
    job = np.array(list(JOBS))[np.argmax(odds + rng.gumbel(size=(n, 3)), axis=1)]
    suspected = np.where(rng.random(n) < 0.75, job, rng.choice(list(JOBS), n))
    complaints = [JOBS[name][1] if rng.random() < 0.6 else VAGUE for name in suspected]
    table = pd.DataFrame(
        {
            "age_years": np.maximum(7 + 2.5 * age, 0.1).round(1),
            "km_since_service": (1500 * np.exp(0.5 * wear)).round(-1),
            "load_kg": (85 + 14 * load).round(),
            "kind": kind,
            "parked": np.where(outside, "outside", "inside"),
            "complaint": [rng.choice(choices) + rng.choice(WHEN) for choices in complaints],
            "job": job,
            "bill": np.round([JOBS[name][0] for name in job] * rng.lognormal(0, 0.1, n)),
        }
    )
    gaps = {"km_since_service": 0.15, "load_kg": 0.05, "parked": 0.1, "complaint": 0.08}
    for name, share in {**gaps, "job": 0.02}.items():
        table[name] = table[name].mask(rng.random(n) < share)
    rows = np.concatenate([np.arange(n), rng.choice(n, n_samples - n, replace=False)])
    return table.iloc[rng.permutation(rows)].reset_index(drop=True)
