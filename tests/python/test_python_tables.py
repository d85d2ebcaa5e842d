"""Tables in memory, in every form, against the same rows as CSV."""

import datetime
import decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

import ashtrace


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    rows = 1500
    return pd.DataFrame(
        {
            "user": random.integers(0, 40, rows),
            # Over the night on which the clocks of Europe go forward.
            "time": pd.Timestamp("2024-03-30")
            + pd.to_timedelta(random.integers(0, 48, rows) * 3600 + 61, unit="s"),
            "lat": 52 + random.integers(0, 6, rows) / 32,
            "lon": -13 - random.integers(0, 6, rows) / 32,
        }
    )


def seen(table, **options):
    """Enough to show any change in a row's person, time or place."""
    risks = ashtrace.risk(table, attack="location-time", points=1, grid="exact", **options)
    counts = ashtrace.aggregate(table, grid="exact", slot="1min", **options)
    return risks.to_arrow().to_pydict(), counts.to_arrow().to_pydict(), counts.input["left_out"]


def as_csv(frame, folder):
    frame.to_csv(folder / "plain.csv", index=False)
    return folder / "plain.csv"


def changed(frame, name, change):
    table = pa.table(frame)
    column = change(table[name].combine_chunks())
    return table.set_column(table.column_names.index(name), name, column)


def text(column):
    return column.cast(pa.string())


FORMS = {
    "pandas": lambda f: f,
    "scikit-mobility": lambda f: f.set_axis(["uid", "datetime", "lat", "lng"], axis=1),
    "nullable": lambda f: f.convert_dtypes(),
    "arrow-backed": lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda f: f.astype(object),
    "text": lambda f: f.astype(str),
    "categories": lambda f: f.astype("category"),
    "categories of text": lambda f: f.astype(str).astype("category"),
    "shared objects": lambda f: (
        f.astype({"user": "Int64"}).astype({"user": "string"}).astype("category").astype(object)
    ),
    "objects in runs": lambda f: FORMS["shared objects"](f.sort_values("user")),
    "python strings": lambda f: f.astype("string[python]"),
    "every other row": lambda f: f.loc[f.index.repeat(2)].astype({"user": object})[::2],
    "sparse": lambda f: f.astype({"user": "Sparse[int]"}),
    "float IDs": lambda f: f.astype({"user": float}),
    "mixed IDs": lambda f: f.assign(user=[(u, str(u), float(u))[i % 3] for i, u in f.user.items()]),
    "narrow": lambda f: f.astype({"user": "uint8", "lat": "float16", "lon": "float32"}),
    "unsigned": lambda f: f.astype({"user": "uint64"}),
    "seconds": lambda f: f.astype({"time": "datetime64[s]"}),
    "nanoseconds": lambda f: f.assign(time=f.time + pd.Timedelta(999_999_999, "ns")),
    "periods": lambda f: f.assign(time=f.time.dt.to_period("s")),
    "date and time": lambda f: f.assign(date=f.time.dt.date, time=f.time.dt.time),
    "date and duration": lambda f: f.assign(
        date=f.time.dt.normalize(), time=f.time - f.time.dt.normalize()
    ),
    "index": lambda f: f.set_index(["user", "time"]),
    "index and column": lambda f: f.set_index("user", drop=False),
    "unnamed times": lambda f: f.set_index("time").rename_axis(None),
    "shuffled": lambda f: f.sample(frac=1, random_state=0),
    "odd columns": lambda f: f.assign(shape=object(), tags=[[1, "a"]] * len(f), z=1j),
    "several": lambda f: [f[:500], pl.from_pandas(f[500:900]), pa.table(f[900:])],
    "dict": lambda f: f.to_dict("list"),
    "polars": pl.from_pandas,
    "polars text": lambda f: pl.from_pandas(f).cast(pl.String),
    "polars categories": lambda f: pl.from_pandas(f.astype(str)).cast({"user": pl.Categorical}),
    "polars lazy": lambda f: pl.from_pandas(f).lazy(),
    "duckdb": lambda f: duckdb.connect().from_df(f),
    "duckdb decimals": lambda f: (
        duckdb.connect()
        .from_df(f)
        .project("user::hugeint as user, time, lat::decimal(9,6) lat, lon::decimal(20,8) lon")
    ),
    "slices": lambda f: pa.concat_tables([pa.table(f)[i : i + 7] for i in range(0, len(f), 7)]),
    "batch": lambda f: pa.RecordBatch.from_pandas(f),
    "dataset": lambda f: pyarrow.dataset.dataset(pa.table(f)),
    "string views": lambda f: changed(
        f, "user", lambda c: pa.array(text(c).to_pylist(), pa.string_view())
    ),
    "large strings": lambda f: changed(f, "user", lambda c: c.cast(pa.large_string())),
    "bytes": lambda f: changed(f, "user", lambda c: text(c).cast(pa.binary())),
    "runs": lambda f: changed(f.sort_values("user"), "user", pc.run_end_encode),
    "sliced runs": lambda f: changed(
        pd.concat([f[:99], f.sort_values("user")], ignore_index=True), "user", pc.run_end_encode
    )[99:],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_reads_as_its_csv_does(frame, tmp_path, form):
    assert seen(FORMS[form](frame)) == seen(as_csv(frame, tmp_path))


@pytest.mark.parametrize(
    "form", ["pandas", "nullable", "objects", "shared objects", "categories", "polars", "duckdb"]
)
def test_missing_values_are_left_out_by_cause(frame, tmp_path, form):
    holed = frame.copy()
    for first, name in enumerate(["user", "time", "lat"]):
        holed[name] = holed[name].mask(holed.index % 10 == first)
    found = seen(FORMS[form](holed))
    assert found[2] == {"no_person": 150, "no_time": 150, "no_position": 150}
    assert found == seen(as_csv(holed.astype({"user": "Int64"}), tmp_path))


@pytest.mark.parametrize("form", ["pandas", "categories", "polars"])
@pytest.mark.parametrize("zone", ["Europe/Berlin", "UTC", "Asia/Kolkata"])
def test_a_columns_zone_is_the_local_one(frame, tmp_path, zone, form):
    zoned = frame.assign(time=frame.time.dt.tz_localize("UTC").dt.tz_convert(zone))
    assert seen(FORMS[form](zoned)) == seen(as_csv(zoned, tmp_path), zone=zone)
    counts = ashtrace.aggregate(FORMS[form](zoned), slot="1d")
    assert str(counts.to_pandas().time.dt.tz) == zone
    assert set(counts.to_pandas().time.dt.hour) == {0}


def test_times_in_several_zones_are_not_moved_to_the_first(frame):
    offsets = [datetime.timezone(datetime.timedelta(hours=hours)) for hours in (1, 9)]
    times = [time.tz_localize(offsets[i % 2]) for i, time in enumerate(frame.time)]
    with pytest.raises(ashtrace.InputError, match=r'several offsets.*zone="Europe/Berlin"'):
        ashtrace.inspect(frame.assign(time=times))


@pytest.mark.parametrize("make_id", [lambda u: 10**20 + u, lambda u: decimal.Decimal(10**20 + u)])
def test_long_ids_stay_apart(frame, make_id):
    long = frame.assign(user=[make_id(user) for user in frame.user.tolist()])
    assert set(ashtrace.risk(long).to_pandas().user) == {str(10**20 + u) for u in range(40)}


def test_ids_that_floats_have_merged_are_refused(frame, tmp_path):
    merged = frame.assign(user=(frame.user + 2**60).astype(float))
    merged.to_parquet(tmp_path / "merged.parquet")
    for table in (merged, tmp_path / "merged.parquet"):
        with pytest.raises(ashtrace.InputError, match=r"row 1, column 'user'.*as text"):
            ashtrace.unicity(table)


def test_numbered_columns_are_named_by_columns(frame):
    assert seen(frame.set_axis(range(4), axis=1), columns=list(frame)) == seen(frame)


def test_structs_are_read_as_in_parquet(frame, tmp_path):
    nested = pl.from_pandas(frame).select("user", "time", at=pl.struct("lat", "lon")).to_arrow()
    pq.write_table(nested, tmp_path / "nested.parquet")
    names = {"lat": "at.lat", "lon": "at.lon"}
    assert seen(nested, **names) == seen(tmp_path / "nested.parquet", **names) == seen(frame)


def test_places_and_a_pivot_of_counts_can_be_in_memory(frame):
    counts = ashtrace.aggregate(frame[frame.user < 10], gaps="hold").to_pandas()
    places = counts.drop_duplicates("place").set_index("place")[["lat", "lon"]]
    wide = counts.pivot_table(index="time", columns="place", values=["count"], fill_value=0)
    expected = ashtrace.recover(counts, method="paper").to_arrow()
    assert ashtrace.recover(wide, places=places, method="paper").to_arrow().equals(expected)


def test_two_relations_of_one_connection_are_both_read_whole():
    connection = duckdb.connect()
    query = """
        select i % 50 as user, 1700000000 + i as time, i % 7 as place from range({}) numbers(i)
    """
    relations = [connection.sql(query.format(rows)) for rows in (1_200_000, 300)]
    assert ashtrace.inspect(relations).rows_read == 1_200_300


def test_the_callers_table_is_unchanged_and_let_go(frame):
    given = frame.astype({"user": "category"}).set_index("time")
    before, held = given.copy(deep=True), pa.total_allocated_bytes()
    ashtrace.unicity(given)
    pd.testing.assert_frame_equal(given, before)
    assert pa.total_allocated_bytes() <= held


def test_an_error_gives_the_row_and_never_its_values(frame):
    broken = pd.concat([frame] * 50, ignore_index=True).astype({"time": str})
    broken.loc[70_000, "time"] = "Ada's birthday"
    with pytest.raises(ashtrace.InputError, match="<traces>, row 70001, column 'time'") as caught:
        ashtrace.inspect(broken)
    assert "Ada" not in str(caught.value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f[:0], "no (usable )?row"),
        (lambda f: pd.DataFrame(), "is empty"),
        (lambda f: f.assign(user=None), "no person"),
        (lambda f: f.drop(columns="user"), "no column for the user; .*`user`"),
        (lambda f: pd.concat([f, f.user], axis=1), "more than one column"),
        (lambda f: pl.from_pandas(f).group_by("user").agg(pl.all()), "holds lists"),
    ],
)
def test_a_table_that_cant_be_used_is_refused(frame, change, message):
    with pytest.raises(ashtrace.InputError, match=message):
        ashtrace.unicity(change(frame))
