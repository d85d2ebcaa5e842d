"""ashtrace.spark on two executor processes, against the program.

tests/python/test_python_cluster.py tries many more options, without Spark.
"""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyspark import TaskContext
from pyspark.sql import functions as sql

import ashtrace
from ashtrace.spark import _cluster, _parquet, _tasks

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def city(program, tmp_path_factory):
    """Too many rows to enumerate."""
    path = tmp_path_factory.mktemp("city") / "city.parquet"
    program("simulate", "city", "--people", 3000, "--places", 60, "--days", 2, "-o", path)
    return path


@pytest.fixture
def set_conf(spark):
    before = {}

    def set_conf(key, value):
        before.setdefault(key, spark.conf.get(key))
        spark.conf.set(key, value)

    yield set_conf
    for key, value in before.items():
        spark.conf.set(key, value)


@pytest.fixture
def failures(monkeypatch, tmp_path):
    """Makes the first attempt at one task of every stage fail, after it has done all its work."""
    folder = tmp_path / "failures"
    folder.mkdir()

    def failing_once(name):
        def task(*arguments):
            from ashtrace.spark import _tasks as on_executor

            yield from getattr(on_executor, name)(*arguments)
            context = TaskContext.get()
            if context.attemptNumber() == 0 and context.partitionId() == 0:
                (folder / f"{name}-{context.taskAttemptId()}").touch()
                raise RuntimeError("this attempt is meant to fail")

        return task

    for name in ("read", "split", "join", "ask", "merge"):
        monkeypatch.setattr(_tasks, name, failing_once(name))
    return lambda: {path.name.split("-")[0] for path in folder.iterdir()}


def without_paths(result):
    fields = json.loads(json.dumps(dict(result)))
    fields.get("input", {}).pop("files", None)
    return {key: value for key, value in fields.items() if key != "output"}


def cached_tables(spark):
    return spark.sparkContext._jsc.getPersistentRDDs().size()


def test_there_are_two_executor_processes(spark):
    def parent(batches):
        import pyarrow as pa

        yield pa.record_batch({"id": [os.getppid()]})

    found = spark.range(0, 8, 1, 8).mapInArrow(parent, "id long").collect()
    assert len(set(found)) == 2


def test_unicity_is_the_programs_however_the_rows_are_partitioned(spark, program, city):
    expected = program("unicity", city, "--seed", 3, "--samples", 1000)
    assert not any(each["exact"] for each in expected["unicity"])
    # Each person is in many partitions, one has half of all rows, and some have none.
    key = sql.greatest(sql.hour("time"), sql.lit(12))
    frame = spark.read.parquet(str(city)).repartition(12, key)
    found = ashtrace.spark.unicity(frame, seed=3, samples=1000)
    assert without_paths(found) == without_paths(expected)
    assert cached_tables(spark) == 0


def test_a_task_with_several_shards_keeps_each_person_whole(spark, program, city, monkeypatch):
    # Told of seven cores, the library deals seven shards, which two tasks then share.
    open_run = _cluster.DriverRun
    monkeypatch.setattr(_cluster, "DriverRun", lambda name, _, do_job: open_run(name, 7, do_job))
    found = ashtrace.spark.unicity(spark.read.parquet(str(city)).repartition(3), samples=1000)
    assert without_paths(found) == without_paths(program("unicity", city, "--samples", 1000))


def test_too_many_places_are_refused(spark):
    rows = spark.range(0, 2_000_001, 1, 2).selectExpr(
        "id % 1000 AS user", "timestamp_seconds(1712000000) AS time", "id AS x", "5 AS y"
    )
    with pytest.raises(ashtrace.InputError, match="2,000,000 distinct places"):
        ashtrace.spark.unicity(rows, grid="exact")


def test_enumeration_of_too_many_rows_is_refused(spark):
    rows = spark.range(0, 20_000_001, 1, 2).selectExpr(
        "id DIV 1000 AS user", "timestamp_seconds(1712000000 + id % 1000) AS time", "1 AS place"
    )
    with pytest.raises(ashtrace.InputError, match="up to 20,000,000 rows"):
        ashtrace.spark.unicity(rows, method="exact")


def test_plain_parquet_is_read_whole_and_gives_what_sparks_own_rows_do(spark, tmp_path):
    """Spark's own files: 96-bit times, a partition column, and one with other spellings."""
    folder = tmp_path / "odd [name] 100%"
    rows = spark.range(0, 400, 1, 1).select(
        (sql.col("id") % 7).cast("string").alias("user"),
        sql.timestamp_seconds(1_712_000_000 + 900 * sql.col("id")).alias("time"),
        (sql.col("id") % 5).cast("int").alias("stop"),
    )
    rows.write.parquet(str(folder / "line=1"))
    rows.toDF("USER", "time", "Stop").limit(90).write.parquet(str(folder / "line=2"))
    rows.drop("stop").limit(9).write.parquet(str(folder / "line=3"))
    frame = spark.read.schema(rows.schema).parquet(str(tmp_path / "odd*"))

    names = ["user", "time", "stop"]
    assert _parquet.stored_schema(frame.select(names), names).names == names
    assert _parquet.shares_of_files(frame).count() == 3
    assert _parquet.stored_schema(frame, ["user", "line"]) is None
    for changed in (frame.where("line = 1"), frame.withColumn("stop", sql.lit(1)), frame.limit(5)):
        assert _parquet.stored_schema(changed, names) is None

    whole, by_row = (ashtrace.spark.aggregate(each) for each in (frame, frame.coalesce(1)))
    assert whole.input["left_out"] == {"no_position": 9}
    assert without_paths(whole) == without_paths(by_row)
    assert whole.to_arrow() == by_row.to_arrow()


def test_tasks_that_share_a_file_read_each_row_once(spark, program, city):
    pd.read_parquet(city).to_parquet("groups.parquet", row_group_size=60_000)
    found = ashtrace.spark.unicity(spark.read.parquet(os.path.abspath("groups.parquet")))
    assert without_paths(found) == without_paths(program("unicity", city))


def test_small_data_is_enumerated_as_the_program_does(spark, program):
    path = ROOT / "examples/town.csv.gz"
    expected = program("unicity", path, "--points", "1,2", "--method", "exact")
    frame = spark.read.csv(str(path), header=True)
    found = ashtrace.spark.unicity(frame, points=[1, 2], method="exact")
    assert without_paths(found) == without_paths(expected)


def test_counts_are_the_programs_though_tasks_fail_and_they_feed_recover(
    spark, program, city, failures
):
    options = ["--slot", "6h", "--gaps", "hold"]
    expected = program("aggregate", city, *options, "-o", "expected.csv")
    frame = spark.read.parquet(str(city)).repartition(5)
    found = ashtrace.spark.aggregate(frame, slot="6h", gaps="hold", output="found.csv")
    assert failures() == {"read", "split", "join", "ask", "merge"}
    assert without_paths(found) == without_paths(expected)
    assert Path("found.csv").read_text() == Path("expected.csv").read_text()
    tracks = ashtrace.recover(found, method="paper").to_pandas()
    assert tracks.user.nunique() == 3000


def test_noise_is_drawn_and_charged_once_though_tasks_fail(spark, program, failures):
    """Everybody has one row, and so the same weight: the true sums are known."""
    draw = np.random.default_rng(0)
    places = pd.DataFrame({"place": range(1000, 3000), "x": np.arange(2000) * 500, "y": 0})
    places.to_csv("places.csv", index=False)
    rows = pd.DataFrame({"user": range(80_000), "place": draw.choice(places.place, 80_000)})
    rows.assign(time="2024-04-01 08:00").to_csv("rows.csv", index=False)
    options = {"places": "places.csv", "from": "2024-04-01", "to": "2024-04-02", "slot": "1d"}
    options |= {"epsilon": 1, "delta": 1e-6}
    flags = [word for key, value in options.items() for word in (f"--{key}", value)]
    expected = program("protect", "counts", "rows.csv", *flags, "--ledger", "other", "-o", "o.csv")

    frame = spark.read.csv(os.path.abspath("rows.csv"), header=True).repartition(3)
    found = ashtrace.spark.protect.counts(frame, output="c.csv", measurements="m.csv", **options)
    assert {"read", "split", "join", "ask"} <= failures()
    assert found.keys() == expected.keys()
    for key in ("epsilon", "delta", "unit", "domain", "user_column"):
        assert found[key] == expected[key]
    assert found.ledger | {"path": ""} == expected["ledger"] | {"path": ""}
    manifests = [json.loads(Path(f"{name}.csv.manifest.json").read_text()) for name in "oc"]
    assert manifests[0].keys() == manifests[1].keys()

    sums = pd.read_csv("m.csv")
    weight = min(found.measurements[-1]["l2_sensitivity"] / 2**16, 1)
    errors = (sums["sum"] - weight * sums.place.map(rows.place.value_counts())) / sums.noise
    # Noise drawn twice would give a deviation of 1.41, and a shard added twice a mean over 4.
    assert len(errors) == 2000
    assert errors.std() == pytest.approx(1, abs=0.1)
    assert errors.mean() == pytest.approx(0, abs=0.12)


def test_the_sessions_zone_changes_nothing(spark, program, set_conf):
    times = pd.date_range("2024-03-30 20:00", periods=30, freq="37min", tz="UTC", unit="us")
    rows = pd.DataFrame({"user": np.arange(30) % 4, "time": times, "place": "a"})
    rows.assign(wall=times.tz_localize(None)).to_parquet("rows.parquet")
    set_conf("spark.sql.session.timeZone", "America/New_York")
    frame = spark.read.parquet(os.path.abspath("rows.parquet"))

    def check(**options):
        flags = [word for key, value in options.items() for word in (f"--{key}", value)]
        program("aggregate", "rows.parquet", *flags, "-o", "expected.csv")
        ashtrace.spark.aggregate(frame, output="found.csv", **options)
        assert Path("found.csv").read_text() == Path("expected.csv").read_text()

    with pytest.warns(UserWarning, match='zone="America/New_York"'):
        check(time="time", slot="1d")
    check(time="wall", zone="Europe/Berlin")


def test_odd_columns_are_found_and_others_left_alone(spark):
    frame = spark.range(6).select(
        (sql.col("id") % 2).cast("decimal(20,0)").alias("Card No."),
        sql.struct(sql.lit("2024-05-13 08:00").alias("at")).alias("event"),
        sql.lit("a").alias("stop"),
        sql.raise_error("a column that isn't needed was computed").alias("note"),
        sql.array().alias("note"),
    )
    found = ashtrace.spark.aggregate(frame, time="event.at")
    assert found.to_pandas()["count"].tolist() == [2]
    assert found.input["columns_not_assessed"] == ["note", "note"]


def test_bad_input_is_refused_in_the_librarys_words(spark):
    frame = spark.createDataFrame([("Ann", "soon", "a")], "user string, time string, place string")
    with pytest.raises(
        ashtrace.InputError, match=r"partition \d of traces.*column 'time'"
    ) as error:
        ashtrace.spark.unicity(frame)
    assert "soon" not in str(error.value)
    with pytest.raises(ashtrace.InputError, match="no rows"):
        ashtrace.spark.unicity(frame.limit(0))
    with pytest.raises(ashtrace.InputError, match="no column for the user"):
        ashtrace.spark.unicity(frame.drop("user"))
    assert cached_tables(spark) == 0


def test_the_driver_gets_one_reply_from_many_tasks(spark, city, monkeypatch):
    collected = []

    def count_replies(request, replies, merged=_tasks.merged):
        collected.append(len(replies := list(replies)))
        return merged(request, replies)

    monkeypatch.setattr(_tasks, "merged", count_replies)
    monkeypatch.setattr(_cluster, "_MERGED_BY_TASK", 3)
    found = ashtrace.spark.aggregate(spark.read.parquet(str(city)).repartition(7), slot="1d")
    assert found.input["people"] == 3000
    assert collected[0] == 1


def test_the_manuals_examples_run(spark):
    shutil.copytree(ROOT / "examples", "examples")
    page = (ROOT / "docs/spark.md").read_text()
    exec("\n".join(re.findall(r"^```python\n(.*?)^```$", page, re.M | re.S)), {})
    assert Path("private.csv.manifest.json").exists()
