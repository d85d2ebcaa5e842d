"""Private counts or flows by OpenDP or PipelineDP, as a program that can be timed.

Each gets the budget and domain of ashtrace, Gaussian noise, and bounds on a person's rows: the true
ones for counts, and ones tuned on the truth for flows.
"""

import sys
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

EPSILON = 1.0
DELTA = 1e-6
START = datetime(2024, 4, 1)
SLOTS = 168


def opendp_context(data: Any) -> Any:
    import opendp.prelude as dp

    dp.enable_features("contrib")

    # Its Gaussian noise is accounted in zCDP; this is the largest ρ that it converts to the budget.
    def gaussian(scale: float) -> object:
        space = dp.atom_domain(T=float, nan=False), dp.absolute_distance(T=float)
        noise = dp.m.make_gaussian(*space, scale)
        return dp.c.make_fix_delta(dp.c.make_zCDP_to_approxDP(noise), DELTA)

    rho = 0.5 / dp.binary_search_param(gaussian, 1.0, (EPSILON, DELTA), T=float) ** 2
    return dp.Context.compositor(
        data=data,
        privacy_unit=dp.unit_of(contributions=1, identifier="user"),
        privacy_loss=dp.loss_of(rho=rho),
        split_evenly_over=1,
    )


@dataclass
class Job:
    """A table of counts has a cell for each place and hour, and one of flows for each pair."""

    rows: str
    places: int
    is_flows: bool
    most_cells: int
    most_in_cell: int

    @property
    def cells(self) -> range:
        return range(self.places * (self.places if self.is_flows else SLOTS))


def with_opendp(job: Job) -> list[float]:
    import opendp.prelude as dp
    import polars as pl

    if job.is_flows:
        cell = pl.col("start_place") * job.places + pl.col("end_place")
    else:
        cell = pl.col("place") * SLOTS + (pl.col("time") - START).dt.total_hours()
    query = (
        opendp_context(pl.scan_parquet(job.rows).select("user", cell=cell))
        .query()
        .truncate_per_group(job.most_in_cell, by=["cell"], keep="first")
        # It keeps one group fewer than it is told to, and its default of sampling them fails.
        .truncate_num_groups(job.most_cells + 1, by=["cell"], keep="first")
        .group_by("cell")
        .agg(dp.len(signed=True).alias("count"))
        .with_keys(pl.LazyFrame({"cell": job.cells}))
    )
    return list(query.release().collect().sort("cell")["count"])


def with_pipelinedp(job: Job) -> list[float]:
    import pipeline_dp

    if job.is_flows:
        table = pq.read_table(job.rows, columns=["user", "start_place", "end_place"])
        cells = pc.add(pc.multiply(table["start_place"], job.places), table["end_place"])
        metric = "count"
    else:
        table = pq.read_table(job.rows)
        slots = pc.hours_between(pa.scalar(START, table["time"].type), table["time"])
        cells = pc.add(pc.multiply(table["place"], SLOTS), slots)
        metric = "privacy_id_count"
    accountant = pipeline_dp.NaiveBudgetAccountant(EPSILON, DELTA)
    released = pipeline_dp.DPEngine(accountant, pipeline_dp.LocalBackend()).aggregate(
        list(zip(table["user"].to_pylist(), cells.to_pylist(), strict=True)),
        pipeline_dp.AggregateParams(
            metrics=[getattr(pipeline_dp.Metrics, metric.upper())],
            noise_kind=pipeline_dp.NoiseKind.GAUSSIAN,
            max_partitions_contributed=job.most_cells,
            max_contributions_per_partition=job.most_in_cell,
        ),
        pipeline_dp.DataExtractors(
            privacy_id_extractor=lambda row: row[0],
            partition_extractor=lambda row: row[1],
            value_extractor=lambda row: 0,
        ),
        public_partitions=job.cells,
    )
    accountant.compute_budgets()
    return [getattr(metrics, metric) for _, metrics in sorted(released)]


def main(peer: str, table: str, rows: str, output: str, places: str, *bounds: str) -> None:
    most_cells, most_in_cell = map(int, bounds)
    job = Job(rows, int(places), table == "flows", most_cells, most_in_cell)
    counts = {"OpenDP": with_opendp, "PipelineDP": with_pipelinedp}[peer](job)
    pq.write_table(pa.table({"count": counts}), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
