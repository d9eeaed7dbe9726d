"""Sets up .venv in this folder, and then runs uncheese, the tests or the linters in it.

python run.py demo          or any other uncheese command
python run.py test          the quick tests
python run.py test --slow   the others
python run.py test ARGS     pytest, with these arguments
python run.py lint
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])
# Two more than the cores, since many tests wait for a game that hangs or plays at real speed.
IN_PARALLEL = [f"-n{(os.cpu_count() or 1) + 2}", "--dist=loadfile", "--no-loadscope-reorder"]
SUITES = {(): "not slow and not football", ("--slow",): "slow"}


def install(*extras):
    """Only when the requirements have changed since the last time."""
    requirements = b"".join(
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")
    )
    digest = hashlib.sha256(requirements).hexdigest()[:12]
    stamp = VENV / "-".join(["installed", *extras, digest])
    if stamp.exists() or (not extras and any(VENV.glob(f"installed-*{digest}"))):
        return
    print(f"Installing into {VENV} ...", file=sys.stderr)
    if not any(VENV.glob("installed-*")):
        venv.create(VENV, with_pip=True)
    project = f".[{','.join(extras)}]" if extras else "."
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet"]
    if subprocess.call([*pip, "-c", "constraints.txt", "-e", project], cwd=ROOT):
        sys.exit("The installation failed. See pip's message above.")
    stamp.touch()


def call(program, *arguments, cwd=None):
    environment = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"}
    with subprocess.Popen([PROGRAMS / program, *arguments], cwd=cwd, env=environment) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:  # the program hears it too, and needs time to save
                continue


def main(command="--help", *arguments):
    if command == "test":
        install("test", "lint")
        if marks := SUITES.get(arguments):
            arguments = [*IN_PARALLEL, "-m", marks]
        return call("pytest", *arguments, cwd=ROOT)
    if command == "lint":
        install("test", "lint")
        return max([call(*linter, cwd=ROOT) for linter in LINTERS])
    install()
    return call("uncheese", command, *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("uncheese needs Python 3.11 or newer.")
    sys.exit(main(*sys.argv[1:]))
