"""Set up `.venv` if need be, then run a task in it. This needs only Python 3.11 or later."""

import argparse
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

TASKS = {
    "demo": [
        f"python -m spacy project run {name}"
        for name in ("from-list", "show-from-list", "all", "show")
    ],
    "test": ["python -m pytest --numprocesses 2 --dist loadfile"],
    "lint": ["ruff check", "ruff format --check", "mypy", "lint-imports"],
    "slow": ["python -m pytest -m slow --numprocesses 2 --dist worksteal"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "task",
        choices=TASKS,
        help="demo: build linkers from the sample, without labels and with them, and show their "
        "links; test: the quick tests; lint: style, types and imports; slow: the tests of "
        "installs, kills and clusters",
    )
    task = parser.parse_args().task
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This is Python {sys.version.split()[0]}. Run it with Python 3.11 or later.")
    install()
    if task in ("test", "slow"):  # Idle OpenMP threads would spin on the other test's core.
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    for command in TASKS[task]:
        run(command)


def install() -> None:
    """Install the package and its tools, unless that was done with the present requirements."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("setup.cfg", "constraints.txt"))
    wanted = hashlib.sha256(requirements + os.fsencode(ROOT)).hexdigest()
    stamp = ENVIRONMENT / "installed.txt"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run("python -m pip install --constraint constraints.txt --editable .[dev]")
    stamp.write_text(wanted)


def run(command: str) -> None:
    print(f"$ {command}", flush=True)
    program, *arguments = command.split()
    if status := subprocess.call([PYTHON.with_stem(program), *arguments], cwd=ROOT):
        sys.exit(status)


if __name__ == "__main__":
    main()
