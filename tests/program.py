"""Running the `alphastar` program as a user does."""

import json
import signal
import subprocess
import sys
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("alphastar")


def run(*arguments, **options):
    return subprocess.run(
        [PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options
    )


def answer(*arguments, **options):
    finished = run(*arguments, "--json", **options)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def start(*arguments, **options):
    command = [PROGRAM, *map(str, arguments)]
    # A shell starts its background jobs deaf to Ctrl-C, and their children inherit that.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def settings(*pairs):
    return [word for pair in pairs for word in ("--set", pair)]
