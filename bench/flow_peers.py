"""Private flows by OpenDP or PipelineDP, as a program of its own, so that it can be timed.

Each gets trips, the budget and domain of ashtrace, Gaussian noise, and bounds tuned on the truth.
"""

import sys

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.count_peers import DELTA, EPSILON, opendp_context


def with_opendp(trips: str, places: int, most_cells: int, most_moves: int) -> list[float]:
    import opendp.prelude as dp
    import polars as pl

    cell = pl.col("start_place") * places + pl.col("end_place")
    query = (
        opendp_context(pl.scan_parquet(trips).select("user", cell=cell))
        .query()
        .truncate_per_group(most_moves, by=["cell"], keep="first")
        # It keeps one group fewer than it is told to.
        .truncate_num_groups(most_cells + 1, by=["cell"], keep="first")
        .group_by("cell")
        .agg(dp.len(signed=True).alias("count"))
        .with_keys(pl.LazyFrame({"cell": range(places * places)}))
    )
    return list(query.release().collect().sort("cell")["count"])


def with_pipelinedp(trips: str, places: int, most_cells: int, most_moves: int) -> list[float]:
    import pipeline_dp

    table = pq.read_table(trips, columns=["user", "start_place", "end_place"])
    cells = pc.add(pc.multiply(table["start_place"], places), table["end_place"])
    accountant = pipeline_dp.NaiveBudgetAccountant(EPSILON, DELTA)
    released = pipeline_dp.DPEngine(accountant, pipeline_dp.LocalBackend()).aggregate(
        list(zip(table["user"].to_pylist(), cells.to_pylist(), strict=True)),
        pipeline_dp.AggregateParams(
            metrics=[pipeline_dp.Metrics.COUNT],
            noise_kind=pipeline_dp.NoiseKind.GAUSSIAN,
            max_partitions_contributed=most_cells,
            max_contributions_per_partition=most_moves,
        ),
        pipeline_dp.DataExtractors(
            privacy_id_extractor=lambda row: row[0],
            partition_extractor=lambda row: row[1],
            value_extractor=lambda row: 0,
        ),
        public_partitions=range(places * places),
    )
    accountant.compute_budgets()
    return [metrics.count for _, metrics in sorted(released)]


def main(peer: str, trips: str, output: str, *sizes: str) -> None:
    release = {"OpenDP": with_opendp, "PipelineDP": with_pipelinedp}[peer]
    pq.write_table(pa.table({"count": release(trips, *map(int, sizes))}), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
