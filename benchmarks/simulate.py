"""Times `codemod validate` on 10,000 requests of 9,500 tokens, beside one plain tiktoken pass.

Usage: python benchmarks/simulate.py
Each is a whole process that loads the tokenizer and reads the same file. Times are CPU seconds,
the best of five turns, as a busy machine disturbs those least. Exits 1 if a target is missed.
Needs Linux or macOS, and 500 MB of temporary disk.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from codemod.provider.tokens import encode, encoding

STATIC_TOKENS, VARIABLE_TOKENS = 9300, 190
MARKER = "\nUser input: "
PROSE = Path(__file__).parent.parent / "fixtures/support_bot/support_bot/policies.md"
VALIDATE = ["-m", "codemod", "validate", "--traffic", "traffic.jsonl", "--marker", MARKER]
PLAIN_PASS = """
import json
from codemod.provider.tokens import encoding
for line in open("traffic.jsonl", "rb"):
    encoding().encode_ordinary(json.loads(line)["body"]["messages"][0]["content"])
"""


def prompts(count: int) -> Iterator[str]:
    """English prose with its punctuation and line ends, and a new ending each time."""
    chance, prose = random.Random(0), PROSE.read_text(encoding="utf-8")
    lines = [f"{n}. {line}" for n, line in enumerate(chance.choices(prose.split("\n"), k=2000))]
    static = encoding().decode(encode("\n".join(lines))[:STATIC_TOKENS])
    words = [word for word in prose.split() if len(encode(f" {word}")) == 1]
    for _ in range(count):
        yield static + MARKER + " ".join(chance.choices(words, k=VARIABLE_TOKENS))


def write_traffic(folder: Path, count: int) -> None:
    with (folder / "traffic.jsonl").open("w", encoding="utf-8") as file:
        for number, prompt in enumerate(prompts(count)):
            body = {"model": "gpt-4o", "messages": [{"role": "system", "content": prompt}]}
            print(json.dumps({"time": 1_800_000_000 + number, "body": body}), file=file)


def run(folder: Path, *arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return usage.ru_utime + usage.ru_stime, megabytes


def validate(folder: Path, count: int) -> tuple[float, float]:
    used = run(folder, *VALIDATE, "--output", "report.json")
    after = json.loads((folder / "report.json").read_bytes())["after"]
    assert after["requests"] == count and after["cached_share"] > 0.97
    return used


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_traffic(folder, 1000)
        _, small = validate(folder, 1000)
        write_traffic(folder, 10_000)
        turns = [(*validate(folder, 10_000), run(folder, "-c", PLAIN_PASS)[0]) for _ in range(5)]
    ours, megabytes, theirs = zip(*turns, strict=True)
    seconds, large, plain = min(ours), max(megabytes), min(theirs)
    print("turns: ", ", ".join(f"{one:.1f}/{other:.1f} s" for one, _, other in turns))
    print(f"time:   {seconds:.1f} s, tiktoken {plain:.1f} s: {seconds / plain:.2f} (target 0.33)")
    print(
        f"memory: {large:.0f} MB, 1,000 requests {small:.0f} MB: {large / small:.2f} (target 1.5)"
    )
    return int(seconds > plain / 3 or large > 1.5 * small)


if __name__ == "__main__":
    sys.exit(main())
