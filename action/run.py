"""The GitHub Action's last step: validate, publish the report, and exit as validate did."""

import itertools
import json
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from codemod.report.to_markdown import SIGNATURE

# Else the comment would go on showing the verdict on an earlier commit.
_NO_REPORT = f"{SIGNATURE}\n\n## ❌ No report was made\n\nThe log of the latest run says why.\n"
_PAGE = 100


def main() -> int:
    token = os.environ.pop("CODEMOD_TOKEN")  # a scorer is the user's code, and must not see it
    report = Path(tempfile.mkdtemp(dir=os.environ["RUNNER_TEMP"]), "report.md")
    status = validate(os.environ["CODEMOD_ARGUMENTS"], report)
    body = report.read_text(encoding="utf-8") if report.exists() else _NO_REPORT
    append("GITHUB_STEP_SUMMARY", body)
    append("GITHUB_OUTPUT", f"report={report if report.exists() else ''}\n")
    number = os.environ["CODEMOD_PULL_REQUEST"]
    if number and os.environ["CODEMOD_COMMENT"].strip().lower() != "false":
        try:
            comment(body, int(number), token)
        except (OSError, HTTPException, ValueError) as error:
            forbidden = isinstance(error, HTTPError) and error.code == 403
            why = "it needs `pull-requests: write`, which a fork lacks" if forbidden else error
            print(f"::warning::The report is in the job summary, but not in a comment: {why}")
    return status


def validate(arguments: str, report: Path) -> int:
    try:
        words = shlex.split(arguments)
    except ValueError as error:
        print(f"::error::The input `arguments` cannot be read: {error}")
        return 2
    command = [sys.executable, "-I", "-m", "codemod", "validate", *words]
    command += ["--format", "markdown", "--output", str(report)]
    # Errors quote file names, which the runner must not take for commands.
    resume = secrets.token_hex()
    print(f"::stop-commands::{resume}", flush=True)
    status = subprocess.run(command, stderr=subprocess.STDOUT).returncode
    print(f"::{resume}::")
    return status


def append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


def comment(body: str, number: int, token: str) -> None:
    author = os.environ["CODEMOD_AUTHOR"].lower()
    for page in itertools.count(1):
        comments = call("GET", f"{number}/comments?per_page={_PAGE}&page={page}", token)
        for found in comments:
            login = (found["user"] or {}).get("login", "")
            if login.lower() == author and found["body"].startswith(SIGNATURE):
                call("PATCH", f"comments/{found['id']}", token, body)
                return
        if len(comments) < _PAGE:
            break
    call("POST", f"{number}/comments", token, body)


def call(method: str, path: str, token: str, body: str | None = None) -> Any:
    request = Request(
        f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/issues/{path}",
        data=None if body is None else json.dumps({"body": body}).encode(),
        headers={"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
        method=method,
    )
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    with urlopen(request, timeout=30) as response:
        return json.load(response)


if __name__ == "__main__":
    sys.exit(main())
