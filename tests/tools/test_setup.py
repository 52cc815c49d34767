"""tools/setup.sh, against stand-ins for the system's commands that only record how they were called."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ABSENT = "glslang-tools xvfb"


@pytest.fixture
def set_up(tmp_path):
    """Runs the script as this user id on a system that lacks ABSENT, with a virtual environment in place."""
    commands, venv = tmp_path / "commands", tmp_path / "venv"

    def stand_in(path, script):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    stand_in(
        commands / "dpkg-query", f'case " {ABSENT} " in *" $4 "*) exit 1;; esac; echo install ok installed'
    )
    stand_in(commands / "apt-get", 'echo "RAN apt-get $*"')
    stand_in(commands / "sudo", 'echo "RAN sudo"; exec "$@"')
    stand_in(commands / "id", 'echo "$USER_ID"')
    stand_in(venv / "bin" / "python", 'echo "RAN python $*"')
    stand_in(venv / "bin" / "pip", "")
    for name in ("cmp", "cp", "dirname", "env", "grep"):
        (commands / name).symlink_to(shutil.which(name))

    def set_up(purpose, user_id):
        environment = {"PATH": str(commands), "VENV": str(venv), "USER_ID": str(user_id)}
        line = ["/bin/sh", ROOT / "tools" / "setup.sh", purpose]
        return subprocess.check_output(line, env=environment, text=True)

    return set_up


def test_root_installs_only_what_is_missing_and_says_so_first(set_up):
    out = set_up("run", 0)
    assert out.startswith("Installing these system packages with apt-get: glslang-tools\n")
    assert "--no-install-recommends glslang-tools\n" in out
    assert "sudo" not in out


def test_a_user_goes_through_sudo_and_tests_need_more(set_up):
    out = set_up("test", 1000)
    assert out.count("RAN sudo") == out.count("RAN apt-get") == 2
    assert f"--no-install-recommends {ABSENT}\n" in out
    assert ".[all,dev]" in out


def test_python_packages_are_installed_once(set_up):
    installs = ["pip install" in set_up(purpose, 0) for purpose in ("run", "run", "test", "test")]
    assert installs == [True, False, True, False]
