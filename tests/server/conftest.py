import http.client
import json
import re
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest


class Client:
    """Asks a test's own server, with a token or none."""

    def __init__(self, contest, token=None, id=None):
        self.contest, self.token, self.id = contest, token, id

    def send(self, path, body=None, headers=None, method=None):
        signed = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with closing(http.client.HTTPConnection("127.0.0.1", self.contest.port, 120)) as connection:
            connection.request(
                method or ("GET" if body is None else "POST"),
                f"/api/{path}",
                body,
                signed | (headers or {}),
            )
            response = connection.getresponse()
            return response.status, response.read()

    def get(self, path):
        status, body = self.send(path)
        assert status == 200, body
        return body

    def json(self, path):
        return json.loads(self.get(path))

    def post(self, path, body=b""):
        status, answer = self.send(path, body)
        assert status == 200, answer
        return json.loads(answer)

    def refusal(self, status, path, body=None, **more):
        found, answer = self.send(path, body, **more)
        assert found == status, answer[:300]
        return json.loads(answer)["error"]

    def defence(self, hidden=0):
        """For pws2019: the team's original, with its first rows hidden."""
        regions = [line.split(b",")[2] for line in self.get("original").splitlines()[1:]]
        return b"\n".join([b"reg_id", *[b"*"] * hidden, *regions[hidden:], b""])


class Contest:
    def __init__(self, cli, name="cup"):
        self.cli, self.folder, self.process = cli, cli.folder / name, None
        self.anyone = Client(self)

    def set(self, **values):
        path = self.folder / "contest.toml"
        text = path.read_text()
        for key, value in values.items():
            text, found = re.subn(rf"(?m)^(# )?{key} = .*", f"{key} = {value}", text)
            assert found == 1
        path.write_text(text)

    def start(self, *arguments, port=0):
        self.process = subprocess.Popen(
            [self.cli.program, "contest", "serve", self.folder, "--port", str(port), *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        line = self.process.stderr.readline()
        address = re.search(r"http://127\.0\.0\.1:(\d+)", line)
        assert address, line
        self.url, self.port = address[0], int(address[1])
        self.organiser = Client(self, (self.folder / "judge/organiser.token").read_text().strip())
        return self

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        said, _ = self.process.communicate(timeout=30)
        assert self.process.returncode == (-how if how == signal.SIGKILL else 0)
        return said

    def restart(self, **values):
        self.stop()
        self.set(**values)
        self.start()

    @property
    def code(self):
        """One that has not been used."""
        return (self.folder / "judge/join.codes").read_text().split()[0]

    def join(self, name, code=None):
        form = json.dumps({"name": name, "code": code or self.code})
        return Client(self, **self.anyone.post("teams", form))

    def signed_in(self, token):
        return Client(self, token)

    def board(self):
        return {team["name"]: team for team in self.anyone.json("board")["teams"]}

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.folder / "judge/contest.db")) as database, database:
            return database.execute(statement, values).fetchall()

    def guess(self, release, wrong=0):
        """For pws2019: the judge's secret as a guess, with the first few rows made wrong."""
        [[secret]] = self.sql(
            "SELECT content FROM files WHERE submission = ? AND part = 2", release
        )
        users = [line.split(b",")[1] for line in secret.splitlines()[1:]]
        return b"\n".join([b"user_id", *users[1 : wrong + 1], *users[wrong:], b""])


@pytest.fixture
def contest(cli):
    """A contest that is yet to be made. Its server ends with the test."""
    made = Contest(cli)
    yield made
    if made.process and made.process.returncode is None:
        made.process.kill()
        made.process.communicate()


@pytest.fixture
def serve(cli, contest):
    """Makes a small contest with these options and settings, and starts it."""

    def serve(*options, rules="pws2019", people=10, **settings):
        cli.run("contest", "init", "cup", "--rules", rules, "--people", people, *options)
        contest.set(**settings)
        return contest.start()

    return serve
