"""Remove all that the workflows in project.yml wrote. They have no shell to do it with."""

import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

if __name__ == "__main__":
    if (ROOT / "output").exists():
        shutil.rmtree(ROOT / "output")
