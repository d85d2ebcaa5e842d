"""The PWS Cups of 2017 and 2019: the judge's speed, and `best` beside the sample attacks."""

from collections.abc import Callable

from bench.harness import SHARED, Run, ashtrace, print_table

PWS2017 = SHARED / "cases/contest/pws2017"
PWS2019 = SHARED / "cases/contest/pws2019"
SAMPLES_2017 = "S1,S2,S3,S4,S5,S6"
LEVELS = (25, 50, 75, 100)


def judge_2017(case: str, attacks: str, levels: tuple[int, ...]) -> Run:
    folder = PWS2017 / case
    return ashtrace(
        *("contest", "judge", "--rules", "pws2017", PWS2017 / "T.csv", folder / "AT.csv"),
        *("--release", folder / "S.csv", "--secret", folder / "F.csv", "--attacks", attacks),
        *("--knowledge", ",".join(str(PWS2017 / f"T{level}.csv") for level in levels)),
    )


def judge_2019(case: str, attacks: str) -> Run:
    folder = PWS2019 / case
    return ashtrace(
        *("contest", "judge", "--rules", "pws2019", PWS2019 / "orgtraces.csv"),
        *(folder / "anotraces.csv", "--release", folder / "pubtraces.csv"),
        *("--secret", folder / "ptable.csv", "--knowledge", PWS2019 / "reftraces.csv"),
        *("--attacks", attacks),
    )


def utility_2019(case: str) -> Run:
    files = (PWS2019 / "orgtraces.csv", PWS2019 / case / "anotraces.csv")
    return ashtrace("contest", "utility", "--rules", "pws2019", *files)


def best_rate(run: Run, goal: str) -> float:
    return float(max(each["rate"] for each in run.json["attacks"] if each["goal"] == goal))


def speed() -> None:
    # The organisers' programs aren't run here; their times are those noted with the cases.
    jobs: list[tuple[str, Callable[[], Run], str]] = [
        (
            "2017 sample submission: utility and 24 attacks",
            lambda: judge_2017("official_sample", SAMPLES_2017, LEVELS),
            "about 55",
        ),
        (
            "2017 monthly pseudonyms: utility and 24 attacks",
            lambda: judge_2017("monthly", SAMPLES_2017, LEVELS),
            "about 55",
        ),
        ("2019 utility, single regions", lambda: utility_2019("pl_4_1"), "0.5 to 1.2"),
        ("2019 utility, sets", lambda: utility_2019("mrlh_1_1_0.1"), "0.5 to 1.2"),
    ]
    rows = []
    for name, job, official in jobs:
        median = sorted(job().cpu_seconds for _ in range(5))[2]
        rows.append([name, f"{median:.3f}", official])
    print_table(["job", "CPU seconds", "the organisers' programs"], rows)


def attacks_2017() -> None:
    rows = []
    for case in ("official_sample", "monthly"):
        for level in (25, 50):
            best = judge_2017(case, "best", (level,))
            sample = best_rate(judge_2017(case, SAMPLES_2017, (level,)), "identity")
            shares = (best_rate(best, "identity"), sample, best_rate(best, "attribute"))
            rows.append(
                [case, f"T{level}", *(f"{s:.1%}" for s in shares), f"{best.cpu_seconds:.1f}"]
            )
    print_table(["2017", "knowledge", "`best`", "best sample", "top items", "CPU seconds"], rows)


def attacks_2019() -> None:
    rows = []
    for case in ("none", "krr_8", "pl_4_1", "mrlh_1_1_0.1", "ya_0.3"):
        runs = (judge_2019(case, "best"), judge_2019(case, "I1,I2,I3,T1,T2,T3,replay"))
        best, sample = (best_rate(run, "identity") for run in runs)
        privacy = (f"{1 - best_rate(run, 'attribute'):.3f}" for run in runs)
        ratio, seconds = f"{best / sample:.2f}x", f"{runs[0].cpu_seconds:.1f}"
        rows.append([case, f"{best:.1%}", f"{sample:.1%}", ratio, *privacy, seconds])
    privacy_header = ["trace privacy after `best`", "after the samples"]
    print_table(["2019", "`best`", "best sample", "ratio", *privacy_header, "CPU seconds"], rows)


def run() -> None:
    if not PWS2017.is_dir():
        print("The contests' cases are absent.")
        return
    speed()
    attacks_2017()
    attacks_2019()
