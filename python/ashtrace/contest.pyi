"""Run or play an anonymization contest."""

# Written by tools/stubs.py.
from collections.abc import Iterable
from typing import Literal

from ashtrace._typing import Path, Table
from ashtrace.result import Result

def init(
    folder: Path,
    *,
    rules: str,
    title: str | None = None,
    teams: int | None = None,
    data: Table | Iterable[Table] | None = None,
    people: int | None = None,
    knowledge_share: float | None = None,
    utility_floor: float | None = None,
    continuous: bool = False,
    open_source: bool = False,
    threads: int = 0,
) -> Result:
    """Make a contest's folder, with its settings, secrets and starter kit.

    Args:
        folder: A new or empty folder for the contest.
        rules: The rule set: households, retail, pws2017 or pws2019.
        title: The heading of the contest's page.
        teams: The most teams that can join (default: 60).
        data: Deal this file's people to the teams, in place of simulated people. A table in
            memory will do.
        people: People in each team's simulated data set (default: the rule set's).
        knowledge_share: How much of an original the attackers get (default: the rule set's).
        utility_floor: The least utility that a defence must keep (default: the rule set's).
        continuous: Let teams defend and attack at any time, and not in phases.
        open_source: Have teams submit programs, which run on unseen data and are published at
            the close.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.init("cup", rules="pws2019")
    """

def serve(
    folder: Path,
    *,
    host: str = "127.0.0.1",
    port: int = 8750,
    name: str | Iterable[str] | None = None,
    threads: int = 0,
) -> Result:
    """Run a contest: take submissions, judge them and show a live leaderboard.

    Args:
        folder: The contest's folder.
        host: The address to listen on; 0.0.0.0 lets other machines in.
        port: The port to listen on; 0 is any free one.
        name: Host names by which players reach the server, beside its addresses and localhost.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.serve("cup")
    """

def export(folder: Path, *, output: Path, threads: int = 0) -> Result:
    """Write a contest's results as tables and as a page.

    Args:
        folder: The contest's folder.
        output: The folder for the results.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.export("cup", output="results")
    """

def rules(*, rules: Path | None = None, threads: int = 0) -> Result:
    """List the rule sets, or show one's files, scores, defences and attacks.

    Args:
        rules: A rule set (households, retail, pws2017, pws2019), or a contest's kit or
            contest.toml.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.rules(rules="pws2019")
    """

def prepare(
    source: Table | Iterable[Table] | None = None,
    *,
    rules: Path,
    output: Path,
    people: int | None = None,
    share: float | None = None,
    seed: int | None = None,
    threads: int = 0,
) -> Result:
    """Make an original and the attackers' knowledge, to practise on.

    Args:
        source: Your own data (default: simulated people). A table in memory will do.
        rules: A rule set (households, retail, pws2017, pws2019), or a contest's kit or
            contest.toml.
        output: The folder for the two files.
        people: How many to simulate (default: as the rule set says).
        share: How much attackers know, above 0 and up to 1 (default: as the rules say).
        seed: Makes the same files again (default: secure randomness).
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.prepare(rules="pws2019", output="practice")
    """

def defend(
    original: Table,
    *,
    rules: Path,
    defence: str,
    output: Path | None = None,
    seed: int | None = None,
    threads: int = 0,
) -> Result:
    """Make a submission with a sample defence.

    Args:
        original: The data that a defender is given. A table in memory will do.
        rules: A rule set (households, retail, pws2017, pws2019), or a contest's kit or
            contest.toml.
        defence: One of the rule set's sample defences, with any parameters after a colon.
        output: Where to write the submission. If None, the table stays in memory, in the
            result.
        seed: Makes the same file again, also for an attacker who guesses it (default: a secret
            one).
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.defend("orgtraces.csv", rules="pws2019", defence="pl:4,1",
            output="anotraces.csv")
    """

def check(original: Table, submission: Table, *, rules: Path, threads: int = 0) -> Result:
    """Say whether the judge would take a submission, and why not.

    Args:
        original: The data that a defender is given. A table in memory will do.
        submission: The defender's altered copy. A table in memory will do.
        rules: A rule set (households, retail, pws2017, pws2019), or a contest's kit or
            contest.toml.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.check("T.csv", "AT.csv", rules="pws2017")
    """

def utility(original: Table, submission: Table, *, rules: Path, threads: int = 0) -> Result:
    """Measure how useful a submission still is.

    Args:
        original: The data that a defender is given. A table in memory will do.
        submission: The defender's altered copy. A table in memory will do.
        rules: A rule set (households, retail, pws2017, pws2019), or a contest's kit or
            contest.toml.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.utility("T.csv", "AT.csv", rules="pws2017")
    """

def publish(
    original: Table,
    submission: Table,
    *,
    rules: Path,
    secret: Path,
    output: Path | None = None,
    seed: int | None = None,
    threads: int = 0,
) -> Result:
    """Shuffle a submission into a release and its secret, as the judge does.

    Args:
        original: The data that a defender is given. A table in memory will do.
        submission: The defender's altered copy. A table in memory will do.
        rules: A rule set (households, retail, pws2017, pws2019), or a contest's kit or
            contest.toml.
        secret: Where to write who is who.
        output: Where to write the release. If None, the table stays in memory, in the result.
        seed: Makes the same shuffle again, so only for practice (default: secure randomness).
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.publish("T.csv", "AT.csv", rules="pws2017", output="S.csv",
            secret="F.csv")
    """

def attack(
    release: Table,
    *,
    rules: Path,
    knowledge: Table,
    output: Path | None = None,
    attack: str = "best",
    goal: Literal["identity", "attribute"] | None = None,
    seed: int | None = None,
    threads: int = 0,
) -> Result:
    """Guess who is who in a release, or what the knowledge withholds.

    Args:
        release: What the judge published. A table in memory will do.
        rules: A rule set (households, retail, pws2017, pws2019), or a contest's kit or
            contest.toml.
        knowledge: What attackers know of its people. A table in memory will do.
        output: Where to write the guess. If None, the table stays in memory, in the result.
        attack: best, or one of the rule set's sample attacks.
        goal: (identity or attribute) What to guess (default: identity, if the attack guesses
            that).
        seed: For attacks that draw at random (default: the judge's).
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.attack("S.csv", rules="pws2017", attack="best", knowledge="T50.csv",
            output="Fh.csv")
    """

def score(
    original: Table,
    guess: Table,
    *,
    rules: Path,
    goal: Literal["identity", "attribute"] | None = None,
    secret: Table | None = None,
    knowledge: Table | None = None,
    threads: int = 0,
) -> Result:
    """Score a guess, beside one that ignores the release.

    Args:
        original: The data that a defender is given. A table in memory will do.
        guess: An attacker's guess. A table in memory will do.
        rules: A rule set (households, retail, pws2017, pws2019), or a contest's kit or
            contest.toml.
        goal: (identity or attribute) What the guess is about (default: identity).
        secret: Who is who; an identity guess needs it. A table in memory will do.
        knowledge: What attackers know; the baseline of an attribute guess needs it. A table in
            memory will do.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.score("T.csv", "Fh.csv", rules="pws2017", secret="F.csv")
    """

def judge(
    original: Table,
    submission: Table,
    *,
    rules: Path,
    knowledge: Table | Iterable[Table],
    attacks: str | Iterable[str] | None = None,
    release: Table | None = None,
    secret: Table | None = None,
    seed: int | None = None,
    threads: int = 0,
) -> Result:
    """Check, publish and attack a submission, and give its utility, safety and total.

    Args:
        original: The data that a defender is given. A table in memory will do.
        submission: The defender's altered copy. A table in memory will do.
        rules: A rule set (households, retail, pws2017, pws2019), or a contest's kit or
            contest.toml.
        knowledge: What attackers know; with several files, every attack runs with each. A table
            in memory will do.
        attacks: The attacks to run (default: the contest's, or all).
        release: The submission as it was published, in place of a practice shuffle. A table in
            memory will do.
        secret: Who is who in that release. A table in memory will do.
        seed: Picks the practice shuffle.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.judge("T.csv", "AT.csv", rules="pws2017", knowledge="T50.csv")
    """

def rank(
    sheets: Path, *, rounds: str | Iterable[str] = ["prelim:1", "final:9"], threads: int = 0
) -> Result:
    """Rank teams from result sheets, as the PWS Cup 2019 did.

    Args:
        sheets: A folder with ROUND_utility.csv, ROUND_id.csv and ROUND_trace.csv.
        rounds: The rounds, and how much each counts.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.contest.rank("results", rounds=["prelim:1", "final:9"])
    """
