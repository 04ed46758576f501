#!/usr/bin/env python3
"""Measures how often `jmhstat run --explain` names the method that was slowed down.

Usage: measure.py JMHSTAT JAR OUT [REPEATS]

Each repeat runs the suite without and with its slowdowns, into a folder under OUT. A folder that is
already complete is not measured again.

Unchanged code hardly ever regresses, and so would never be profiled. To test it all the same, each
folder is judged twice more with its verdicts kept and its profiles replaced by those of unchanged code.
"""

import json
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Row = dict[str, Any]

SLOWED_METHODS = {
    "newCall": "canonical",
    "longerLoop": "checksum",
    "onlyMethod": "checksum",
    "moreAllocation": "receipts",
    "lock": "count",
    "contendedLock": "audit",
    "lostInlining": "discounted",
    "patternCompiled": "validate",
    "linearSearch": "inStock",
    "exceptions": "quantities",
}
PROFILES = "causes/profiles.json"
DEFAULT_REPEATS = 1


def regressed_rows(command: list[str]) -> list[Row]:
    done = subprocess.run([*command, "--format", "json"], stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} exited with {done.returncode}")
    return [row for row in json.loads(done.stdout)["comparisons"] if row["verdict"] == "regressed"]


def measure(jmhstat: str, jar: str, folder: Path) -> list[Row]:
    variants = ["--variant", "base=-Dplanted=false", "--variant", "slow=-Dplanted=true"]
    # The causes are under test and the verdicts are not, so a little evidence of a slowdown will do.
    lenient = ["--alpha", "0.3", "--correction", "none", "--threshold", "1%", "--max-forks", "5"]
    return regressed_rows([jmhstat, "run", jar, *variants, *lenient, "--explain", "--out", str(folder)])


def bystanders_only(fork: Row) -> Row:
    time = next(profile for profile in fork["profiles"] if not profile["is_allocation"])
    stacks = [(frames, share) for frames, share in time["stacks"] if "Bystanders" in frames]
    samples = round(time["samples"] * sum(share for _, share in stacks))
    return {**fork, "profiles": [{**time, "stacks": stacks, "samples": samples}]}


def all_forks_a_side(bases: list[Row]) -> list[Row]:
    """Each benchmark's bystanders against those of the next, which are the same code in other JVMs."""
    bases = [record for record in bases if not record["benchmark"].endswith("onlyMethod")]
    return [
        {**record, "variant": variant, "forks": [bystanders_only(fork) for fork in source["forks"]]}
        for record, following in zip(bases, bases[1:] + bases[:1])
        for variant, source in [("base", record), ("slow", following)]
    ]


def half_the_forks_a_side(bases: list[Row]) -> list[Row]:
    """The base's forks dealt out to both sides, which usually leaves each side with one."""
    return [
        {**record, "variant": variant, "forks": record["forks"][start::2]}
        for record in bases
        for start, variant in enumerate(["base", "slow"])
    ]


def judge_unchanged(jmhstat: str, folder: Path, deal: Callable[[list[Row]], list[Row]]) -> list[Row]:
    store = json.loads((folder / PROFILES).read_text())
    records = deal([record for record in store["records"] if record["variant"] == "base"])
    copy = folder.with_name(f"{folder.name}-unchanged")
    shutil.copytree(folder, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.jfr"))
    (copy / PROFILES).write_text(json.dumps({**store, "records": records}))
    profiled = {record["benchmark"] for record in records}
    return [row for row in regressed_rows([jmhstat, "gate", str(copy)]) if row["benchmark"] in profiled]


def table_row(benchmark: str, trials: list[list[Row]]) -> str:
    method = f"shop.Orders.{SLOWED_METHODS[benchmark]}"
    planted, *unchanged = ([row for row in rows if row["benchmark"].endswith(f".{benchmark}")] for rows in trials)
    causes = [[cause["symbol"] for cause in row["causes"]] for row in planted]
    overheads = [row["overhead"]["estimate"] for row in planted]
    cells = [
        f"`{benchmark}`",
        f"{statistics.median(overheads):+.0%}" if overheads else "-",
        f"{sum(named[:1] == [method] for named in causes)} of {len(planted)}",
        f"{sum(any('Bystanders' in name for name in named) for named in causes)} of {len(planted)}",
        *(f"{sum(bool(row['causes']) for row in rows)} of {len(rows)}" for rows in unchanged),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    jmhstat, jar, out = sys.argv[1:4]
    repeats = int(sys.argv[4]) if len(sys.argv) == 5 else DEFAULT_REPEATS
    folders = [Path(out, str(repeat + 1)) for repeat in range(repeats)]
    planted = [row for folder in folders for row in measure(jmhstat, jar, folder)]
    unchanged = [
        [row for folder in folders for row in judge_unchanged(jmhstat, folder, deal)]
        for deal in (all_forks_a_side, half_the_forks_a_side)
    ]
    print(
        "| Benchmark | Slowdown | True method first | Bystander named | Cause in unchanged code | With half the forks |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for benchmark in SLOWED_METHODS:
        print(table_row(benchmark, [planted, *unchanged]))


if __name__ == "__main__":
    main()
