"""What a single grid would cost, measured in NumPy with nothing of ashtrace's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

METRES_PER_DEGREE = 111_195.0


@dataclass
class GridCost:
    side_m: float
    hidden: int
    median_error_m: float


def grid_costs(trips: pd.DataFrame, k: int, slot: str = "1h") -> list[GridCost]:
    """Squares from 100 m to 200 km, each at four origins, with the trips in small groups hidden."""
    shrink = np.cos(np.radians(trips.start_lat.mean()))
    ends = trips[["start_lat", "start_lon", "end_lat", "end_lon"]].to_numpy()
    points = (ends - np.tile(ends[:, :2].mean(axis=0), 2)) * METRES_PER_DEGREE
    points *= [1, shrink, 1, shrink]
    times = [pd.to_datetime(trips[name]).dt.floor(slot) for name in ("start_time", "end_time")]
    slots = trips.groupby(times).ngroup().to_numpy()
    costs = []
    for side in 100 * 2 ** np.arange(0, 11.1, 0.25):
        for origin in ([0, 0], [0, 0.5], [0.5, 0], [0.5, 0.5]):
            scaled = points / side + np.tile(origin, 2)
            cells = np.floor(scaled)
            key = slots
            for column in cells.T:
                key = pd.factorize(key * 2**24 + column.astype(np.int64))[0]
            is_kept = np.bincount(key)[key] >= k
            errors = np.hypot(*((scaled - cells - 0.5)[is_kept].reshape(-1, 2) * side).T)
            if is_kept.any():
                costs.append(GridCost(side, int((~is_kept).sum()), float(np.median(errors))))
    return costs


def best_grid(costs: list[GridCost], most_hidden: int) -> GridCost:
    return min((c for c in costs if c.hidden <= most_hidden), key=lambda c: c.median_error_m)


def smallest_group(path: str) -> int:
    """Of rows that are the same text in every column."""
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    return int(rows.value_counts().min())
