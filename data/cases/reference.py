#!/usr/bin/env python3
"""Computes the reference values in expected.json with SciPy, from the formulas in docs/statistics.md.

It shares no code with jmhstat. Each case in expected.json names its inputs and options, and this
script recomputes every number in it. The exit codes and verdicts there are left as they are.

    python3 data/cases/reference.py           # checks the numbers, and exits 1 if any differs
    python3 data/cases/reference.py --write   # replaces them
"""

import argparse
import json
import math
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

HERE = Path(__file__).resolve().parent
FORK_NOISE = 0.06
FULL_FORKS = 5
NANOSECONDS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}

Json = dict[str, Any]


@dataclass
class Result:
    """One benchmark in one variant, in nanoseconds."""

    method: str
    params: dict[str, str]
    mode: str
    threads: int | None
    variant: str
    score: float
    error: float
    count: int
    last_digit: float = 0.0
    forks: list[list[float]] = field(default_factory=list)

    def case(self) -> str:
        return json.dumps([self.method, self.params, self.mode, self.threads], sort_keys=True)


@dataclass
class Mean:
    value: float
    variance: float
    df: float

    def logarithm(self) -> "Mean":
        return Mean(math.log(self.value), self.variance / self.value**2, self.df)


def options_of(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--alpha", type=float, default=0.05)
    parser.add_argument("--forks", type=int)
    parser.add_argument("--budget", action="append", default=[])
    for name in ("--test", "--correction", "--threshold", "--baseline", "--by"):
        parser.add_argument(name)
    return parser.parse_args(arguments[1:])


def scale_of(unit: str) -> float:
    """What a value in this unit is multiplied by to be in ns/op or ops/ns."""
    top, bottom = unit.split("/")
    return 1 / NANOSECONDS[bottom] if top == "ops" else NANOSECONDS[top]


def variant_of(path: Path, name_and_flags: str) -> str:
    """The NMT mode that a class or a flag names, or else the file."""
    modes = re.findall(r"(?:NMT|NativeMemoryTracking=)(off|summary|detail)", name_and_flags, re.IGNORECASE)
    return str(modes[-1]).lower() if modes else path.stem


def read_json(path: Path) -> list[Result]:
    results = []
    for record in json.loads(path.read_text()):
        metric, name = record["primaryMetric"], record["benchmark"]
        scale = scale_of(metric["scoreUnit"])
        forks = [[value * scale for value in fork] for fork in metric["rawData"]]
        variant = variant_of(path, " ".join([name, *record.get("jvmArgs", [])]))
        identity = (name.rsplit(".")[-1], record.get("params", {}), record["mode"], record["threads"], variant)
        score, error = (float(metric[key]) * scale for key in ("score", "scoreError"))
        results.append(Result(*identity, score, error, sum(map(len, forks)), forks=forks))
    return results


def read_table(path: Path) -> list[Result]:
    lines = [line.split() for line in path.read_text().splitlines()]
    header = next(words for words in lines if words[:1] == ["Benchmark"])
    rows = [words for words in lines if {"±", "?"} & set(words)]
    names = [word.strip("()") for word in header if word.startswith("(")]
    results = []
    for name, *values, mode, count, score, _, error, unit in rows:
        identity = (name.rsplit(".")[-1], dict(zip(names, values, strict=True)), mode, None, variant_of(path, name))
        scale = scale_of(unit)
        results.append(Result(*identity, float(score) * scale, float(error) * scale, int(count), 0.001 * scale))
    return results


def deviation(result: Result) -> float:
    """The standard deviation behind JMH's 99.9% error."""
    return float(result.error * math.sqrt(result.count) / stats.t.ppf(0.9995, result.count - 1))


def by_iterations(result: Result) -> Mean:
    return Mean(result.score, deviation(result) ** 2 / result.count, result.count - 1)


def by_forks(result: Result, forks_given: int | None) -> Mean:
    if not result.forks:
        forks = forks_given or max(1, result.count // 5)
        variance = deviation(result) ** 2 / min(result.count, FULL_FORKS) + (FORK_NOISE * result.score / forks) ** 2
        return Mean(result.score, variance + result.last_digit**2 / 12, max(result.count - 1, 4))
    forks = len(result.forks)
    between = float(np.var([np.mean(fork) for fork in result.forks], ddof=1)) if forks > 1 else 0.0
    if forks >= FULL_FORKS:
        return Mean(result.score, between / forks, forks - 1)
    within = float(np.mean([np.var(fork, ddof=1) / len(fork) if len(fork) > 1 else 0.0 for fork in result.forks]))
    typical = within + (FORK_NOISE * result.score) ** 2 / forks
    return Mean(result.score, ((forks - 1) * between + (FULL_FORKS - forks) * typical) / (4 * forks), 4)


def contrast(terms: list[tuple[float, Mean]]) -> Mean:
    """A weighted sum of means, with Satterthwaite's degrees of freedom."""
    shares = [(weight**2 * mean.variance, mean.df) for weight, mean in terms]
    variance = sum(share for share, _ in shares)
    df = variance**2 / sum(share**2 / df for share, df in shares)
    return Mean(sum(weight * mean.value for weight, mean in terms), variance, df)


def t_test(estimate: Mean, null: float, is_budget: bool) -> Json:
    t = (estimate.value - null) / math.sqrt(estimate.variance)
    return {"t": t, "df": estimate.df, "p": 1.0 if is_budget and t <= 0 else float(2 * stats.t.sf(abs(t), estimate.df))}


def overhead(log_ratio: Mean, alpha: float) -> Json:
    half = float(stats.t.ppf(1 - alpha / 2, log_ratio.df)) * math.sqrt(log_ratio.variance)
    ends = {"estimate": log_ratio.value, "low": log_ratio.value - half, "high": log_ratio.value + half}
    return {name: math.expm1(end) for name, end in ends.items()}


def adjust(tests: list[Json], correction: str | None) -> None:
    """Adds to each test its p adjusted by Holm's method, or by Benjamini and Hochberg's."""
    if correction == "bh":
        for test, p in zip(tests, stats.false_discovery_control([test["p"] for test in tests]), strict=True):
            test["p_adjusted"] = float(p)
        return
    floor = 0.0
    for rank, test in enumerate(sorted(tests, key=lambda test: test["p"])):
        floor = test["p_adjusted"] = min(1.0, max(floor, test["p"] * (len(tests) - rank)))


def budget_of(variant: str, budgets: list[str]) -> float | None:
    amounts = [text.rpartition("=") for text in budgets]
    return next((float(amount.rstrip("%")) / 100 for name, _, amount in amounts if name in ("", variant)), None)


def compare_row(base: Result, candidate: Result, options: argparse.Namespace) -> Json:
    sign = -1.0 if base.mode == "thrpt" else 1.0
    budget = budget_of(candidate.variant, options.budget)
    allowed = math.log1p(budget or 0.0)
    on_forks = [
        (-sign, by_forks(base, options.forks).logarithm()),
        (sign, by_forks(candidate, options.forks).logarithm()),
    ]
    on_iterations = [(-sign, by_iterations(base).logarithm()), (sign, by_iterations(candidate).logarithm())]
    textbook = contrast([(-sign * math.exp(sign * allowed), by_iterations(base)), (sign, by_iterations(candidate))])
    deciding = on_iterations if options.test == "pooled" else on_forks
    return {
        "result": candidate,
        "terms": deciding,
        "overhead": overhead(contrast(deciding), options.alpha),
        "change": candidate.score / base.score - 1,
        "welch": t_test(contrast(on_forks), allowed, budget is not None),
        "pooled": t_test(textbook, 0.0, budget is not None),
    }


def compare(options: argparse.Namespace) -> list[Json]:
    paths = [HERE / name for name in options.inputs]
    results = [result for path in paths for result in (read_json if path.suffix == ".json" else read_table)(path)]
    if options.by:
        for result in results:
            result.params = dict(result.params)
            result.variant = result.params.pop(options.by.removeprefix("param:"))
    baseline = options.baseline or ("off" if any(result.variant == "off" for result in results) else results[0].variant)
    testable = [result for result in results if result.count >= 3]
    bases = {result.case(): result for result in testable if result.variant == baseline}
    candidates = [result for result in testable if result.variant != baseline and result.case() in bases]
    rows = [compare_row(bases[result.case()], result, options) for result in candidates]
    for test in ("welch", "pooled"):
        adjust([row[test] for row in rows], options.correction)
    return rows


def is_row_of(row: Json, method: str, key: Json) -> bool:
    return bool(row["result"].method == method) and all(
        getattr(row["result"], name, value) == value for name, value in key.items()
    )


def update(stored: Json, computed: Json) -> int:
    """Replaces each number in `stored` that differs from the computed one, and returns how many did."""
    changed = 0
    for name, value in stored.items():
        if isinstance(value, dict):
            changed += update(value, computed[name])
        elif isinstance(value, float) and not math.isclose(value, computed[name], rel_tol=1e-8, abs_tol=1e-300):
            print(f"{name} is {computed[name]}, and was {value}")
            stored[name] = computed[name]
            changed += 1
    return changed


def update_case(case: Json) -> int:
    with_numbers = [expected for expected in case.get("comparisons", []) if "overhead" in expected[2]]
    if not with_numbers:
        return 0
    options = options_of(case["args"])
    rows = compare(options)
    changed = sum(
        update(stored, next(row for row in rows if is_row_of(row, method, key))) for method, key, stored in with_numbers
    )
    for variant, stored in case.get("overall", {}).items():
        of_variant = [row for row in rows if row["result"].variant == variant]
        terms = [(weight / len(of_variant), mean) for row in of_variant for weight, mean in row["terms"]]
        changed += update(stored, {"overhead": overhead(contrast(terms), options.alpha)})
    return changed


def main() -> int:
    file = HERE / "expected.json"
    cases = json.loads(file.read_text())
    changed = sum(update_case(case) for case in cases)
    print(f"{changed} of the numbers in {len(cases)} cases differ from SciPy's")
    if changed and "--write" in sys.argv:
        file.write_text("[\n" + ",\n".join(json.dumps(case) for case in cases) + "\n]\n")
        return 0
    return int(changed > 0)


if __name__ == "__main__":
    sys.exit(main())
