import csv

import pytest

START, END = "2024-05-13 08:10:00", "2024-05-13 09:20:00"
COORDINATES = ["start_lat", "start_lon", "end_lat", "end_lon"]
PLACES = ["start_place", "end_place"]

# A header, one row, and the columns that must be taken for the times and for the other roles.
EXPORTS = {
    "citi_old": (
        "tripduration,starttime,stoptime,start station id,start station name,"
        "start station latitude,start station longitude,end station id,end station name,"
        "end station latitude,end station longitude,bikeid,usertype,birth year,gender",
        f"9,{START},{END},72,Elm,40.7,-73.9,79,Oak,40.8,-74.0,5,Subscriber,1980,1",
        ["starttime", "stoptime"],
        {"start_place": "start station id", "end_lon": "end station longitude"},
    ),
    "citi_new": (
        "ride_id,rideable_type,started_at,ended_at,start_station_name,start_station_id,"
        "end_station_name,end_station_id,start_lat,start_lng,end_lat,end_lng,member_casual",
        f"A1,classic,{START},{END},Elm,72.1,Oak,79.2,40.7,-73.9,40.8,-74.0,member",
        ["started_at", "ended_at"],
        {"end_place": "end_station_id", "start_lon": "start_lng"},
    ),
    "bcycle": (
        "TripId,UserId,Bike,CheckoutKioskName,ReturnKioskName,CheckoutDateLocal,ReturnDateLocal,"
        "CheckoutTimeLocal,ReturnTimeLocal",
        "1,7,5,Elm,Oak,2024-05-13,2024-05-13,08:10:00,09:05:00",
        ["CheckoutTimeLocal", "ReturnTimeLocal"],
        {"user": "UserId", "start_place": "CheckoutKioskName", "end_date": "ReturnDateLocal"},
    ),
    "divvy": (
        "trip_id,start_time,end_time,bikeid,tripduration,from_station_id,from_station_name,"
        "to_station_id,to_station_name,usertype",
        f"1,{START},{END},5,9,72,Elm,79,Oak,Customer",
        ["start_time", "end_time"],
        {"start_place": "from_station_id", "end_place": "to_station_id"},
    ),
    "divvy_2018": (
        "01 - Rental Details Rental ID,01 - Rental Details Local Start Time,"
        "01 - Rental Details Local End Time,03 - Rental Start Station ID,"
        "02 - Rental End Station ID,User Type",
        f"1,{START},{END},72,79,Subscriber",
        ["01 - Rental Details Local Start Time", "01 - Rental Details Local End Time"],
        {"end_place": "02 - Rental End Station ID"},
    ),
    "santander": (
        "Rental Id,Duration,Bike Id,End Date,EndStation Id,EndStation Name,Start Date,"
        "StartStation Id,StartStation Name",
        "1,9,5,13/05/2024 09:20,79,Oak,13/05/2024 08:10,72,Elm",
        ["Start Date", "End Date"],
        {"start_place": "StartStation Id", "end_place": "EndStation Id"},
    ),
    "helsinki": (
        "Departure,Return,Departure station id,Return station id,Covered distance (m)",
        f"{START},{END},072,079,900",
        ["Departure", "Return"],
        {"end_place": "Return station id"},
    ),
    "tlc_zones": (
        "VendorID,tpep_pickup_datetime,tpep_dropoff_datetime,passenger_count,PULocationID,"
        "DOLocationID,total_amount,tolls_amount",
        f"1,{START},{END},1,72,79,9.5,0",
        ["tpep_pickup_datetime", "tpep_dropoff_datetime"],
        {"start_place": "PULocationID", "end_place": "DOLocationID"},
    ),
    "tlc_2013": (
        "medallion,hack_license,pickup_datetime,dropoff_datetime,pickup_longitude,"
        "pickup_latitude,dropoff_longitude,dropoff_latitude",
        f"AB,CD,{START},{END},-73.9,40.7,-74.0,40.8",
        ["pickup_datetime", "dropoff_datetime"],
        {"start_lat": "pickup_latitude", "end_lon": "dropoff_longitude"},
    ),
    "chicago": (
        "Trip ID,Taxi ID,Trip Start Timestamp,Trip End Timestamp,Pickup Community Area,"
        "Dropoff Community Area,Pickup Centroid Latitude,Pickup Centroid Longitude,"
        "Pickup Centroid Location,Dropoff Centroid Latitude,Dropoff Centroid Longitude",
        "a,b,05/13/2024 08:10:00 AM,05/13/2024 09:20:00 AM,8,32,41.8,-87.6,POINT,41.9,-87.7",
        ["Trip Start Timestamp", "Trip End Timestamp"],
        {"start_lat": "Pickup Centroid Latitude"},
    ),
    "mds": (
        "id,provider_id,device_id,vehicle_id,trip_id,start_time,end_time,start_location.lat,"
        "start_location.lng,end_location.lat,end_location.lng",
        "1,p,d,v,t,1715587800000,1715592000000,34.0,-118.2,34.1,-118.3",
        ["start_time", "end_time"],
        {"end_lon": "end_location.lng"},
    ),
    "smart_card": (
        "card_id,tap_in_time,tap_in_stop,tap_out_time,tap_out_stop",
        f"c,{START},Elm,{END},Oak",
        ["tap_in_time", "tap_out_time"],
        {"user": "card_id", "start_place": "tap_in_stop", "end_place": "tap_out_stop"},
    ),
}


def counts_of(cli, *arguments):
    cli.run("aggregate", *arguments, "-o", "counts.csv")
    with open(cli.folder / "counts.csv") as file:
        return [(row["time"], row["place"], row["count"]) for row in csv.DictReader(file)]


@pytest.mark.parametrize("export", EXPORTS)
def test_usual_exports_need_no_option_and_no_other_id_is_a_rider(cli, export):
    header, row, times, others = EXPORTS[export]
    cli.write("t.csv", f"{header}\n{row}\n{row}\n")
    read = cli.json("inspect", "t.csv")
    columns = read["columns"]
    assert [columns["start_time"], columns["end_time"]] == times
    assert others.items() <= columns.items()
    assert ("user" in columns) == ("user" in others)
    assert read["people"] == (1 if "user" in others else 2)
    assert (read["rows_used"], read["places"], read["slots"]) == (2, 2, 2)
    assert read["first_slot"].startswith("2024-05-13T08:00")


def test_a_trip_keeps_the_end_that_it_has(cli):
    cli.write("stops.csv", "place,lat,lon\nA,50,8\nB,50.1,8\n")
    cli.write(
        "t.csv",
        "user,start_time,start_place,end_time,end_place\n"
        f"a,{START},A,{END},B\nb,{START},A,,\nc,{START},A,{END},\nd,,,{END},B\n"
        f"e,{START},X,{END},B\nf,{START},X,{END},Y\ng,,A,,B\n,{START},A,{END},B\n",
    )
    read = cli.json("inspect", "t.csv", "--places", "stops.csv")
    assert (read["rows_read"], read["rows_used"], read["people"], read["points"]) == (8, 5, 5, 6)
    assert read["left_out"] == {"no_person": 1, "no_time": 1, "unknown_place": 1}
    assert read["trips"] == {"has_riders": True, "without_start": 2, "without_end": 2}


def test_a_bike_left_between_stations_is_in_a_cell(cli):
    header = EXPORTS["citi_new"][0]
    cli.write("t.csv", f"{header}\nA,e,{START},{END},Elm,72,,,40.7,-73.9,40.8,-74.0,casual\n")
    (_, station, _), (_, cell, _) = counts_of(cli, "t.csv")
    assert station == "72" and cell.startswith("882a")
    cli.write("stops.csv", "place,lat,lon\n72,40.7,-73.9\n79,40.801,-74.0\n")
    assert [row[1] for row in counts_of(cli, "t.csv", "--places", "stops.csv")] == ["72", "79"]


def test_an_end_before_its_start_on_a_shared_date_is_the_next_day(cli):
    cli.write(
        "t.csv", "date,time_in,entry_station,time_out,exit_station\n2024-05-13,23:50,A,00:10,B\n"
    )
    assert counts_of(cli, "t.csv") == [
        ("2024-05-13T23:00:00", "A", "1"),
        ("2024-05-14T00:00:00", "B", "1"),
    ]


def test_unusual_columns_can_be_named(cli):
    cli.write("t.csv", f"karte,ab,von,an,nach\nk,{START},A,{END},B\n")
    ends = ["--trip-start", "ab,von", "--trip-end", "an,nach"]
    assert cli.json("inspect", "t.csv", *ends, "--user", "karte")["points"] == 2
    assert "--trip-end must be" in cli.error("inspect", "t.csv", *ends[:2], status=2)


def test_fixes_that_carry_their_trip_are_still_traces(cli):
    cli.write(
        "t.csv",
        f"user,time,lat,lon,start_time,{','.join(COORDINATES)}\na,{END},50,8,{START},51,8,52,8\n",
    )
    read = cli.json("inspect", "t.csv")
    assert read["points"] == 1 and read["trips"] is None


def test_files_may_spell_their_columns_differently(cli):
    cli.write("a.csv", f"starttime,stoptime,{','.join(PLACES)}\n{START},{END},A,B\n")
    cli.write("b.csv", f"To Station,From Station,Stop Time,Start Time\nB,A,{END},{START}\n")
    assert [row[1:] for row in counts_of(cli, "a.csv", "b.csv")] == [("A", "2"), ("B", "2")]
    cli.write("c.csv", f"user,starttime,stoptime,{','.join(PLACES)}\nu,{START},{END},A,B\n")
    assert "same kinds of column" in cli.error("inspect", "a.csv", "c.csv")


def test_trips_with_no_rider_are_numbered_whatever_their_order(cli):
    rows = [
        f"{START},{END},{start},{end},{fare}" for start, end, fare in ["AB1", "AB2", "CB1", "A 1"]
    ]
    rows = [row.replace(" ,1", ",1") for row in rows] + [f"{START},{END},A,B,1"]
    risks = []
    for order in (rows, rows[::-1]):
        cli.write("t.csv", "\n".join([f"start_time,end_time,{','.join(PLACES)},fare", *order]))
        cli.run("risk", "t.csv", "--attack", "location", "--points", 2, "-o", "risk.csv")
        risks.append((cli.folder / "risk.csv").read_text())
    assert risks[0] == risks[1]
    assert risks[0].count("trip-") == 5
    assert cli.json("inspect", "t.csv", "--amount", "fare")["points"] == 9


def test_a_person_can_be_a_file_or_a_folder(cli):
    for number, name in enumerate(["ann/days/1.txt", "ann/days/2.txt", "bo/days/3.txt"]):
        (cli.folder / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        cli.write(f"data/{name}", f"37.7 -122.4 0 121308468{number}\n")
    reading = ["data", "--columns", "lat,lon,busy,time", "--user-from"]
    for source, people in [("file", ["1", "2", "3"]), ("folder", ["ann", "bo"])]:
        cli.run("risk", *reading, source, "--attack", "location", "--points", 1, "-o", "risk.csv")
        with open(cli.folder / "risk.csv") as file:
            assert [row["user"] for row in csv.DictReader(file)] == people
    assert "file or folder" in cli.error("inspect", *reading, "name", status=2)
