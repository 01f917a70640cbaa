"""The audit's results, as Markdown."""

import shlex
from collections import Counter, defaultdict

STATUSES = ("true", "false", "undecided", "unchecked")
KINDS = {
    "outcome": "Outcomes",
    "headline": "Headlines",
    "finding": "Findings",
    "remark": "Remarks",
    "forecast": "Forecasts, to a factor of two",
    "advice": "Advice, followed",
    "method": "Advice within the method",
}
_OWN_ROWS = {
    "forecast": "forecast",
    "one-more-step": "forecast",
    "keeps the method": "method",
    "real flags": "remark",
}


def faults(audited, statuses=("false", "unchecked")):
    """A paragraph for the crash, and one for each verdict that has such claims."""
    words, found = shlex.join(audited.words), []
    title = f"{audited.family} {audited.seed}"
    if audited.crash:
        found.append(f"CRASH, {title}\n  gdtui run {words}\n{audited.crash}")
    for step, verdict, claims in audited.judged:
        if wrong := [claim for claim in claims if claim.status in statuses]:
            command = f"run {words}" if verdict.final else f"lab {words} --step {step}"
            reasons = [f"  {c.status.upper()} {c.kind} {c.code}: {c.why}" for c in wrong]
            found.append("\n".join([title, f"  gdtui {command}", f"  {verdict.text}", *reasons]))
    return found


def print_faults(audited):
    for fault in faults(audited):
        print(fault, end="\n\n", flush=True)


def _print_table(title, counts):
    print(f"| {title} | {' | '.join(STATUSES)} |\n|---|---|---|---|---|")
    for name, count in counts.items():
        print(f"| {name} | {' | '.join(f'{count[status]:,}' for status in STATUSES)} |")
    print()


def print_report(results, by_code=False):
    judged = [each for audited in results for each in audited.judged]
    kinds, codes = {title: Counter() for title in KINDS.values()}, defaultdict(Counter)
    for claim in (claim for _, _, claims in judged for claim in claims):
        kinds[KINDS[_OWN_ROWS.get(claim.code, claim.kind)]][claim.status] += 1
        codes[f"{claim.kind} {claim.code}"][claim.status] += 1
    _print_table("claims", kinds)
    shown = {name: count for name, count in codes.items() if by_code or count["false"]}
    if shown:
        _print_table("by code", dict(sorted(shown.items())))

    false = sum(any(claim.status == "false" for claim in claims) for _, _, claims in judged)
    ends = [verdict for _, verdict, _ in judged if verdict.final]
    short = [verdict for verdict in ends if verdict.outcome != "converged"]
    advised = sum(bool(verdict.fix) for verdict in short) / max(len(short), 1)
    forecast = sum(bool(verdict.steps_to_go) for verdict in short) / max(len(short), 1)
    print(f"Problems: {len(results):,}. Crashes: {sum(bool(each.crash) for each in results)}.")
    print(f"Verdicts: {len(judged):,}, of which {len(judged) - len(ends):,} in mid-run.")
    print(f"Verdicts with a false claim: {false}.")
    print(f"Runs that did not converge: {len(short):,}.", end=" ")
    print(f"Of those, {advised:.0%} had advice, and {forecast:.0%} had a forecast.\n")
