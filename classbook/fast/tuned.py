"""What the tuned boosters share, beyond the textbook's loop."""

from typing import Any

import numpy as np

from boostedDT import BoostedDT


class TunedBoostedDT(BoostedDT):
    encoder_: Any

    def _choose_sharpness(self, X: np.ndarray) -> float:
        """Return the factor that turns votes into log probabilities.

        SAMME's own factor, 2, makes every row certain, and so would one fitted to labels that
        the trees have memorised. This is a rule of thumb for the log odds of a typical winning
        lead: they stay low if the trees are weak, or if the leads vary widely.
        """
        if not self.estimators_:
            return 1.0
        second, first = np.sort(self._votes(X[:: 1 + len(X) // 500]), axis=1)[:, -2:].T
        lead = first - second + 1e-9
        strength = 4 * np.average(self.estimator_weights_, weights=self.estimator_weights_)
        steadiness = max(2, 1.75 * lead.mean() / (lead.std() + 1e-12))
        return float(min(strength, steadiness, 4 + np.log(len(self.classes_))) / lead.mean())
