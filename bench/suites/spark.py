"""Unicity on two Spark executors beside plain Spark SQL, and the driver's memory as rows grow."""

from bench.harness import ROOT, ashtrace, city, print_table, timed


def run() -> None:
    paths = [city(people, 2000, 7) for people in (12_000, 120_000)]
    runs = timed(ROOT / "dev", "spark", "python", "-m", "bench.spark_jobs", *paths).json
    rows = []
    for path in paths:
        program = ashtrace("unicity", path, "--grid", "exact").json
        shares = [entry["estimate"] for entry in program["unicity"]]
        ours, peer = runs[str(path)]["ashtrace"], runs[str(path)]["Spark SQL"]
        if ours["shares"] != shares or any(
            abs(one - other) > 0.03 for one, other in zip(shares, peer["shares"], strict=True)
        ):
            raise AssertionError(f"the program gives {shares}, and Spark {ours} and {peer}")
        rows.append(
            [
                f"{program['input']['rows_used']:,}",
                f"{ours['seconds']:.1f}",
                f"{peer['seconds']:.1f}",
                f"{peer['seconds'] / ours['seconds']:.1f}",
                f"{peer['cpu_seconds'] / ours['cpu_seconds']:.1f}",
                f"{ours['python_mb']:.0f}",
                f"{ours['heap_mb']:.0f}",
            ]
        )
    memory = ["driver's Python, peak MB", "driver's JVM, MB live after"]
    print_table(["rows", "ashtrace, s", "Spark SQL, s", "ratio", "in CPU", *memory], rows)
    seconds = runs[str(paths[-1])]["row by row"]["seconds"]
    print(f"With a filter, so that Spark hands over each row, the larger takes {seconds:.1f} s.")
