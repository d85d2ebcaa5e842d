"""What the tests of the rule sets share."""

import csv

FILES = {"pws2017": ("T.csv", "knowledge.csv"), "pws2019": ("orgtraces.csv", "reftraces.csv")}


class Game:
    """The `contest` commands under one rule set. The submission is `sub.csv`."""

    def __init__(self, cli, rules, people=None):
        self.cli, self.rules = cli, rules
        self.original, self.knowledge = FILES.get(rules, ("original.csv", "knowledge.csv"))
        if people:
            self("prepare", "--people", people, "--seed", 1, "-o", ".")

    def __call__(self, command, *arguments):
        return self.cli.json("contest", command, "--rules", self.rules, *arguments)

    def error(self, command, *arguments, status=1):
        return self.cli.error("contest", command, "--rules", self.rules, *arguments, status=status)

    def defend(self, defence, seed=1):
        return self("defend", self.original, "--defence", defence, "--seed", seed, "-o", "sub.csv")

    def judge(self, *arguments):
        return self("judge", self.original, "sub.csv", "--knowledge", self.knowledge, *arguments)

    def refusal(self, original, submission):
        self.cli.write(self.original, original)
        self.cli.write("sub.csv", submission)
        return self.error("check", self.original, "sub.csv")

    def text(self, name):
        return (self.cli.folder / name).read_text()

    def rows(self, name):
        return [line.split(",") for line in self.text(name).splitlines()]

    def records(self, name):
        return list(csv.DictReader(self.text(name).splitlines()))

    def write(self, name, rows):
        self.cli.write(name, "".join(",".join(map(str, row)) + "\n" for row in rows))


def best(result, goal, key="rate", among=lambda name: True):
    return max(s[key] for s in result["attacks"] if s["goal"] == goal and among(s["attack"]))


def rank(value, column):
    """From 0 to 1, with ties in the middle and straight lines between."""
    if not min(column) <= value <= max(column):
        return float(value > max(column))
    below = [other for other in column if other < value]
    if value in column:
        return (len(below) + (column.count(value) - 1) / 2) / (len(column) - 1)
    above = min(other for other in column if other > value)
    return (len(below) - 1 + (value - max(below)) / (above - max(below))) / (len(column) - 1)
