"""Times `codemod migrate --dry-run` on 1.5M lines, beside other tools that read them all.

Usage: python benchmarks/monorepo.py FOLDER [--others] [--scale] [--exhaustive]

The sources and the other tools are installed into FOLDER with pip; none of the sources is run.
Needs Linux or macOS. `--exhaustive` takes some minutes and several gigabytes.
"""

import argparse
import gc
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from codemod.analysis.analyse import analyse
from codemod.analysis.plan.drafts import CUT
from codemod.analysis.sites import Status
from codemod.workspace import open_workspace

SOURCES = ["litellm==1.114.2", "django==5.2.20", "langchain-core==1.9.6"]
SOURCES += ["llama-index-core==0.14.26"]
TOOLS = ["ruff", "ast-grep-cli", "django-upgrade", "libcst"]
DRY_RUN = [sys.executable, "-m", "codemod", "migrate", "--dry-run"]
RUNS = 5


def prepare(folder: Path) -> tuple[Path, Path]:
    tree, tools = folder / "tree", folder / "tools" / "bin"
    if not tools.exists():
        subprocess.run([sys.executable, "-m", "venv", tools.parent], check=True)
        install = [tools / "pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*install, *TOOLS], check=True)
        subprocess.run([*install, "--no-deps", "--target", tree, *SOURCES], check=True)
    return tree, tools


def measure(command: list[str | Path], folder: Path) -> tuple[float, int]:
    """Wall seconds, and the peak megabytes of its largest process."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    complaints = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{command[0]} failed: {complaints[-500:].decode(errors='replace')}")
    megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return time.perf_counter() - start, megabytes


def show(name: str, runs: list[tuple[float, int]], baseline: float) -> None:
    seconds, peak = statistics.median(run[0] for run in runs), max(run[1] for run in runs)
    print(f"{name:32} {seconds:7.1f} s {seconds / baseline:6.1f}x ruff {peak:6,} MB", flush=True)


def linked_copies(tree: Path, into: Path, count: int) -> Path:
    shutil.rmtree(into, ignore_errors=True)
    for number in range(count):
        shutil.copytree(tree, into / f"copy{number}", copy_function=os.link)
    return into


def others(tree: Path, tools: Path, baseline: float) -> None:
    pattern = "$CLIENT.chat.completions.create($$$)"
    search = [tools / "ast-grep", "run", "--lang", "python", "--pattern", pattern, "."]
    show("ast-grep", [measure(search, tree)], baseline)
    copy = tree.with_name("scratch")  # these two rewrite files
    shutil.rmtree(copy, ignore_errors=True)
    files = [path.relative_to(tree) for path in tree.rglob("*.py")]
    shutil.copytree(tree, copy)
    show("django-upgrade", [measure([tools / "django-upgrade", *files], copy)], baseline)
    runner = [tools / "python", "-m", "libcst.tool"]
    subprocess.run([*runner, "initialize", "."], cwd=copy, check=True, capture_output=True)
    nothing = [*runner, "codemod", "noop.NOOPCommand", "--no-format", "--hide-progress", "."]
    show("LibCST's runner, doing nothing", [measure(nothing, copy)], baseline)


def compare(tree: Path) -> None:
    gc.disable()
    found = []
    for shortcuts in (True, False):
        sites = analyse(*open_workspace([tree]), shortcuts=shortcuts).sites
        found.append({(s.place, s.status) for s in sites if s.status in (*CUT, Status.MANUAL)})
        unseen = sum(site.status is Status.NEEDS_MARKER for site in sites)
        counts = f"{len(sites)} sites, {len(found[-1])} findings, {unseen} needs-marker"
        print(f"{'with' if shortcuts else 'without'} the prefilter: {counts}", flush=True)
    for place, status in sorted(found[0] ^ found[1]):
        print(f"  only {'with' if (place, status) in found[0] else 'without'}: {place} {status}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--others", action="store_true", help="also time the other tools")
    parser.add_argument("--scale", action="store_true", help="also time ten copies of the tree")
    parser.add_argument("--exhaustive", action="store_true", help="compare with no prefilter")
    options = parser.parse_args()
    tree, tools = prepare(options.folder.resolve())
    ruff = [tools / "ruff", "check", "--no-cache", "--isolated", "--quiet", "."]
    pairs = [(measure(ruff, tree), measure(DRY_RUN, tree)) for _ in range(RUNS)]
    baseline = statistics.median(theirs[0] for theirs, _ in pairs)
    show("ruff check", [theirs for theirs, _ in pairs], baseline)
    show("codemod migrate --dry-run", [ours for _, ours in pairs], baseline)
    if options.scale:
        tenfold = linked_copies(tree, tree.with_name("tenfold"), 10)
        show("the same, on ten copies", [measure(DRY_RUN, tenfold)], baseline)
    if options.others:
        others(tree, tools, baseline)
    if options.exhaustive:
        compare(tree)


if __name__ == "__main__":
    main()
