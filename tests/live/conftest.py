import json
import subprocess
from pathlib import Path

import pytest

from tests.agents import small_agent
from tests.server.fixtures import served_install  # noqa: F401

ROOT = Path(__file__).resolve().parents[2]
RIVAL = [ROOT / ".venv-sc2" / "bin" / "python", ROOT / "tests" / "server" / "sc2_bot.py"]


@pytest.fixture(scope="session")
def agent_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("agent") / "small.agent"
    small_agent().save(path)
    return path


class Program:
    def __init__(self, command, **options):
        self.process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
        )

    def report(self):
        """Its last line of output, as JSON."""
        output, errors = self.process.communicate(timeout=900)
        assert self.process.returncode == 0, errors
        return json.loads(output.splitlines()[-1])


@pytest.fixture
def start():
    """Starts a Program, which does not outlive the test."""
    programs = []

    def start_program(command, **options):
        programs.append(Program(command, **options))
        return programs[-1]

    yield start_program
    for program in programs:
        with program.process:
            program.process.kill()


@pytest.fixture
def start_rival(start):
    """Starts the python-sc2 bot with these flags."""
    if not RIVAL[0].exists():
        pytest.skip("python-sc2 is absent: run `make .venv-sc2/installed`")
    return lambda *flags: start([*RIVAL, *flags])
