"""Gaussian noise on every cell of a table of flows, at the bound that suits the truth best."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from bench.count_baselines import Indices, Table, error, gaussian_noise_per_norm


@dataclass
class Moves:
    """One row for each move, in order of person. A cell is (origin, destination, slot)."""

    person: Indices
    cell: Indices
    cells: int

    def table(self, weights: Table | None = None) -> Table:
        return np.bincount(self.cell, weights, self.cells).astype(float)


def own_cells(moves: Moves) -> tuple[Indices, Indices, Indices]:
    """Each distinct person and cell, and the person's moves in it."""
    own, repeats = np.unique(moves.person * moves.cells + moves.cell, return_counts=True)
    return own // moves.cells, own % moves.cells, repeats


def weighted_tables(moves: Moves) -> Iterator[tuple[Table, float]]:
    """Tables with each person's L2 norm weighted down to a bound, which libraries don't offer."""
    person, _, repeats = own_cells(moves)
    norms = np.sqrt(np.bincount(person, repeats**2))[moves.person]
    for bound in np.unique(np.geomspace(1, np.quantile(norms, 0.999), 16)):
        yield moves.table(np.minimum(bound / norms, 1)), bound


def sampled_tables(moves: Moves, random: np.random.Generator) -> Iterator[tuple[Table, int, int]]:
    """Tables that keep a random choice of a person's cells, and so many moves in each."""
    person, cell, repeats = own_cells(moves)
    cells_of = np.bincount(person)
    rank = np.argsort(np.argsort(person + random.random(len(person))))
    rank -= (cells_of.cumsum() - cells_of)[person]
    for most_cells in np.unique(np.geomspace(1, cells_of.max(), 12).round().astype(int)):
        for most_moves in range(1, min(int(repeats.max()), 6) + 1):
            kept = np.minimum(repeats, most_moves) * (rank < most_cells)
            yield np.bincount(cell, kept, moves.cells).astype(float), most_cells, most_moves


def best_gaussians(
    moves: Moves, epsilon: float, delta: float, random: np.random.Generator
) -> tuple[float, float]:
    """The least error when clamped at 0, and when also scaled up to the true total for free."""
    truth = moves.table()
    noise = gaussian_noise_per_norm(epsilon, delta) * random.standard_normal(truth.shape)
    sampled = ((table, most * cells**0.5) for table, cells, most in sampled_tables(moves, random))
    plain, scaled = [], []
    for table, sensitivity in chain(weighted_tables(moves), sampled):
        released = np.maximum(table + sensitivity * noise, 0)
        plain.append(error(released, truth))
        scaled.append(error(released * (truth.sum() / table.sum()), truth))
    return min(plain), min(plain + scaled)


def best_library_bounds(
    moves: Moves, epsilon: float, delta: float, random: np.random.Generator
) -> tuple[int, int]:
    """The most cells for a person, and the most moves in each, that err least."""
    truth = moves.table()
    noise = gaussian_noise_per_norm(epsilon, delta) * random.standard_normal(truth.shape)
    return min(
        (error(np.maximum(table + most * cells**0.5 * noise, 0), truth), (cells, most))
        for table, cells, most in sampled_tables(moves, random)
    )[1]
