"""Time every feature and its peers as whole processes, and print a Markdown table. Needs Linux or macOS."""

import argparse
import compileall
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from jobs import JOBS

import r2sym

PYTHON = f'"{sys.executable}"'
PEERS = Path(__file__).with_name("peers.py").resolve()
SLOW_SECONDS = 5  # a longer process is run once
MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in the unit of ru_maxrss


def measure(command, repeats):
    """The median seconds, and the peak megabytes of the largest process."""
    seconds, peak = [], 0
    while len(seconds) < repeats and sum(seconds[:1]) < SLOW_SECONDS:
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as log:
            folder = shutil.copytree(".", Path(scratch, "job"), copy_function=os.link)  # each run starts afresh
            start = time.perf_counter()
            process = subprocess.Popen(command, shell=True, cwd=folder, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            seconds.append(time.perf_counter() - start)
            peak = max(peak, usage.ru_maxrss // MEGABYTE)
            if status:
                log.seek(0)
                sys.exit(f"{command} failed:\n{log.read()[-2000:]}")
            remark = "".join(f", {path.read_text()}" for path in folder.glob("remark"))
    return statistics.median(seconds), peak, remark


def commands(job, values):
    """For the command, Python and pytest; None where the feature has no such interface."""
    code = job.python.format(**values)
    names = "public = {name: getattr(r2sym, name) for name in r2sym.__all__}\n" * ("public" in code)
    Path("script.py").write_text(f"import r2sym\n{names}def test_it():\n    {code or 'pass'}\n")
    return [
        job.command and f"{PYTHON} -m r2sym {job.command.format(**values)}",
        code and f"{PYTHON} -c 'import script; script.test_it()'",
        (code or job.pytest) and f"{PYTHON} -m pytest -q -p no:cacheprovider {job.pytest or 'script.py'}",
    ]


def row(job, size, dice, unit, repeats):
    values = {"size": size, **(job.prepare(dice, size) or {})}
    ours = [command and measure(command, repeats) for command in commands(job, values)]
    first = next(filter(None, ours))
    peers = {name: measure(f'{PYTHON} "{PEERS}" {name}', repeats) for name, most in job.peers.items() if size <= most}
    cells = [job.name, f"{size:,} {job.unit}" if job.unit else "", *(f"{m[0] / unit:.1f}" if m else "" for m in ours)]
    against = (
        f"{name.replace('_', ' ')} {seconds / unit:.1f} ({seconds / first[0]:.1f}×{remark})"
        for name, (seconds, _, remark) in peers.items()
    )
    return [*cells, str(first[1]), "; ".join(against)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the jobs whose name holds one of these")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="a new one if not given")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # else every import would be timed compiling
    compileall.compile_dir(Path(r2sym.__file__).parent, quiet=2)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        unit = measure(f"{PYTHON} -c 'import sympy'", 2 * options.repeats + 1)[0]
    print(f"T = {unit:.2f} s, seed {options.seed}, {os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    print("| Job | Size | Command | Python | pytest | Peak MB | Peers |\n|---|---|--:|--:|--:|--:|---|")
    for job in JOBS:
        for size in job.sizes if any(name in job.name for name in options.names or [""]) else ():
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                cells = row(job, size, random.Random(f"{options.seed} {job.name} {size}"), unit, options.repeats)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
