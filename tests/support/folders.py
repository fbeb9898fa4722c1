"""Folders of files, to build and to compare."""

import os
import subprocess

_GIT_ENV = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


def lay(folder, files):
    for name, content in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def snapshot(folder):
    """Each file's bytes and mode."""
    return {
        file.relative_to(folder).as_posix(): (file.read_bytes(), file.stat().st_mode)
        for file in folder.rglob("*")
        if file.is_file() and ".git" not in file.parts
    }


def git(folder, *arguments, feed=None):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    env = {"PATH": os.environ["PATH"], **_GIT_ENV}
    command = ["git", *identity, *arguments]
    done = subprocess.run(command, cwd=folder, input=feed, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
