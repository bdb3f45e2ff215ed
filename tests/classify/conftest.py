import numpy as np
import pandas as pd
import pytest
from scipy.special import expit


@pytest.fixture(scope="session")
def customers():
    """Return a function that makes a noisy table, where about one in eight leaves.

    The planted causes are many calls, and the monthly plan. Age, fee and town are noise.
    """

    def make(n, seed=0):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(
            {
                "age": rng.integers(18, 80, n),
                "calls": rng.poisson(2, n),
                "fee": rng.normal(50, 10, n).round(2),
                "plan": rng.choice(["monthly", "yearly", "family"], n),
                "town": rng.choice(["Köln", "Lyon", "Oslo"], n),
            }
        )
        risk = expit(-5.5 + table.calls + 2 * (table.plan == "monthly"))
        return table.assign(left=np.where(rng.random(n) < risk, "yes", "no"))

    return make
