"""The statistics at the roots of a search, as a backend reports them."""

from __future__ import annotations

import numpy as np


class RootStatistics:
    """Arrays with a row for each root, for its player to move. All are 0 until the root has been evaluated.

    The backend fills `visits`, `ownership` and the three stacked arrays. The others are views of those.
    """

    def __init__(self, rows: int, actions: int, has_ownership: bool = False) -> None:
        self.visits = np.zeros((rows, actions), np.int64)
        self.by_move = np.zeros((3, rows, actions))
        self.priors = np.zeros((2, rows, actions), np.float32)
        self.by_root = np.zeros((4, rows))
        self.ownership = np.full((rows, (actions - 1) * has_ownership), np.nan)  # Black's is positive
        self.q, self.move_leads, self.mean_squares = self.by_move
        self.search_priors, self.network_priors = self.priors
        self.network_values, self.values, self.network_leads, self.leads = self.by_root
