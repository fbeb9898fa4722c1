"""Times `codemod validate` on 10,000 requests of 9,500 tokens, beside one plain tiktoken pass.

Usage: python benchmarks/simulate.py
The whole command is timed, start-up and reading included. Of tiktoken, only the encoding is.
Times are CPU seconds, which a busy machine disturbs less. Exits 1 if a target is missed.
Needs Linux or macOS, and 500 MB of temporary disk.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from codemod.provider.tokens import encode, encoding

STATIC_TOKENS, VARIABLE_TOKENS = 9300, 190
MARKER = "\nUser input: "
PROSE = Path(__file__).parent.parent / "fixtures/support_bot/support_bot/policies.md"


def prompts(count: int) -> Iterator[str]:
    """English prose with its punctuation and line ends, and a new ending each time."""
    chance, prose = random.Random(0), PROSE.read_text(encoding="utf-8")
    lines = [f"{n}. {line}" for n, line in enumerate(chance.choices(prose.split("\n"), k=2000))]
    static = encoding().decode(encode("\n".join(lines))[:STATIC_TOKENS])
    words = [word for word in prose.split() if len(encode(f" {word}")) == 1]
    for _ in range(count):
        yield static + MARKER + " ".join(chance.choices(words, k=VARIABLE_TOKENS))


def validate(count: int) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "traffic.jsonl").open("w", encoding="utf-8") as file:
            for number, prompt in enumerate(prompts(count)):
                body = {"model": "gpt-4o", "messages": [{"role": "system", "content": prompt}]}
                print(json.dumps({"time": 1_800_000_000 + number, "body": body}), file=file)
        flags = ["--traffic", "traffic.jsonl", "--marker", MARKER, "--output", "report.json"]
        process = subprocess.Popen(
            [sys.executable, "-m", "codemod", "validate", *flags], cwd=folder
        )
        _, status, usage = os.wait4(process.pid, 0)
        after = json.loads(Path(folder, "report.json").read_bytes())["after"]
    assert status == 0 and after["requests"] == count and after["cached_share"] > 0.97
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return usage.ru_utime + usage.ru_stime, megabytes


def plain_pass(count: int) -> float:
    seconds = 0.0
    for prompt in prompts(count):
        start = time.process_time()
        encoding().encode_ordinary(prompt)
        seconds += time.process_time() - start
    return seconds


def main() -> int:
    (_, small), (seconds, large) = validate(1000), validate(10_000)
    plain = plain_pass(10_000)
    print(f"time:   {seconds:.1f} s, tiktoken {plain:.1f} s: {seconds / plain:.2f} (target 0.33)")
    print(
        f"memory: {large:.0f} MB, 1,000 requests {small:.0f} MB: {large / small:.2f} (target 1.5)"
    )
    return int(seconds > plain / 3 or large > 1.5 * small)


if __name__ == "__main__":
    sys.exit(main())
