def test_holding_people_through_too_many_slots_is_refused(cli):
    rows = [f"p{i},2024-01-01 00:00,place{i}" for i in range(4000)]
    rows += [
        f"p0,2024-{month:02}-{day:02} 00:00,place0"
        for month in range(1, 8)
        for day in range(2, 29, 5)
    ]
    cli.write("sparse.csv", "\n".join(["user,time,place", *rows]))
    message = cli.error(
        "aggregate", "sparse.csv", "--gaps", "hold", "--slot", "1min", "-o", "c.csv"
    )
    # From 1 January to 27 July, inclusive of its first minute.
    assert f"{4000 * (208 * 1440 + 1):,} counts" in message
    assert not (cli.folder / "c.csv").exists()
