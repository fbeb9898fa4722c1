"""Pairs and options for tests of the live replay."""

from codemod.provider.prices import Price, Rates
from codemod.traffic.row import Row
from codemod.validation.live.options import LiveOptions
from codemod.validation.live.replay import replay
from codemod.validation.pair import Pair

KEY = "sk-test-0123456789"
PRICE = Price(Rates(input=2, read=0.2, write=2.5, output=12), "test")


def pair(number=0, *, api="messages", turns=None, expected=None, time=None, **fields):
    turns = turns or [{"role": "user", "content": f"Question {number}?"}]
    whole = [{"role": "system", "content": f"Rules. Customer {number}."}]
    split = [
        {"role": "system", "content": "Rules."},
        {"role": "user", "content": f" Customer {number}."},
    ]
    before, after = ({"model": "gpt-4o", api: [*head, *turns], **fields} for head in (whole, split))
    return Pair(
        Row(before, f"t.jsonl:{number + 1}", time, expected=expected), before, after, "given"
    )


def pairs(count, **fields):
    return [pair(number, **fields) for number in range(count)]


def is_after(body):
    return body.get("messages", body.get("input"))[0]["content"] == "Rules."


def number_of(body):
    return int(body["messages"][-1]["content"].split()[1].rstrip("?"))


def measure(given, **options):
    usual = {"max_cost": 100, "rate": 1e9, "concurrency": 1}
    return replay(given, LiveOptions("gpt-5.6", PRICE, **usual | options))
