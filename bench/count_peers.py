"""Private counts by OpenDP or PipelineDP, as a program of its own, so that it can be timed.

Each gets the budget and domain of ashtrace, Gaussian noise, and the true bound on a person's rows.
"""

import sys
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

EPSILON = 1.0
DELTA = 1e-6
START = datetime(2024, 4, 1)
SLOTS = 168
HOURS = [START + timedelta(hours=slot) for slot in range(SLOTS)]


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


def with_opendp(traces: str, places: int) -> list[float]:
    import opendp.prelude as dp
    import polars as pl

    cell = pl.col("place") * SLOTS + (pl.col("time") - START).dt.total_hours()
    context = opendp_context(pl.scan_parquet(traces).select("user", cell=cell))
    query = (
        context.query()
        .truncate_per_group(1, by=["cell"], keep="first")
        # It keeps one group fewer than it is told to, and its default of sampling them fails.
        .truncate_num_groups(SLOTS + 1, by=["cell"], keep="first")
        .group_by("cell")
        .agg(dp.len(signed=True).alias("count"))
        .with_keys(pl.LazyFrame({"cell": range(places * SLOTS)}))
    )
    return list(query.release().collect().sort("cell")["count"])


def with_pipelinedp(traces: str, places: int) -> list[float]:
    import pipeline_dp

    table = pq.read_table(traces)
    slots = pc.hours_between(pa.scalar(START, table["time"].type), table["time"])
    cells = pc.add(pc.multiply(table["place"], SLOTS), slots)
    accountant = pipeline_dp.NaiveBudgetAccountant(EPSILON, DELTA)
    released = pipeline_dp.DPEngine(accountant, pipeline_dp.LocalBackend()).aggregate(
        list(zip(table["user"].to_pylist(), cells.to_pylist(), strict=True)),
        pipeline_dp.AggregateParams(
            metrics=[pipeline_dp.Metrics.PRIVACY_ID_COUNT],
            noise_kind=pipeline_dp.NoiseKind.GAUSSIAN,
            max_partitions_contributed=SLOTS,
            max_contributions_per_partition=1,
        ),
        pipeline_dp.DataExtractors(
            privacy_id_extractor=lambda row: row[0],
            partition_extractor=lambda row: row[1],
            value_extractor=lambda row: 0,
        ),
        public_partitions=range(places * SLOTS),
    )
    accountant.compute_budgets()
    return [metrics.privacy_id_count for _, metrics in sorted(released)]


def main(peer: str, traces: str, places: int, output: str) -> None:
    counts = {"OpenDP": with_opendp, "PipelineDP": with_pipelinedp}[peer](traces, places)
    place = [cell // SLOTS for cell in range(len(counts))]
    pq.write_table(pa.table({"place": place, "time": HOURS * places, "count": counts}), output)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4])
