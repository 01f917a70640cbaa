"""Finds the descents in a run: which sums move parameters, and which of them move together."""

import ast
import math

from gdtui.debug.evidence.descents import WatchedDescent
from gdtui.debug.evidence.source import Source, UpdateCode, factors, terms
from gdtui.debug.probe.records import Chain, RecordedUpdate, Recording

_LONG_CHAIN = 20  # steps


def find_descents(source: Source) -> list[WatchedDescent]:
    """The best run of each loop that descends, the latest first."""
    run = source.run
    codes = {site: source.update(site) for site, update in run.updates.items() if update.chains}
    sites = [site for site, code in codes.items() if _is_step(source, site, code)]
    if not sites:  # The source may hide the link, as getattr() does.
        sites = [site for site in codes if _is_long_chain_of_arrays(run, site)]
    memories = _memories(source, {site: code for site in sites if (code := codes[site])})
    sites = [site for site in sites if site not in memories]
    sites = [site for site in sites if not _is_scratch(run, site, sites)]
    chains = [chain for site in sites for chain in run.updates[site].chains if chain.steps]
    chains.sort(key=lambda chain: chain.steps[0].tick)
    groups: list[list[Chain]] = []
    for chain in chains:
        group = next((each for each in reversed(groups) if _together(each, chain)), None)
        if group is None:
            groups.append(group := [])
        group.append(chain)
    by_sites: dict[tuple[int, ...], list[WatchedDescent]] = {}
    for descent in (WatchedDescent(group, memories) for group in groups):
        by_sites.setdefault(tuple(descent.sites), []).append(descent)
    best = [_best_of(each) for each in by_sites.values()]
    repeated = [each for each in best if each.count > 1]
    return sorted(repeated or best, key=lambda each: -each.ticks[-1])


def _is_step(source: Source, site: int, code: UpdateCode | None) -> bool:
    kind, chain = source.run.sites[site].kind, source.run.updates[site].chains[0]
    if kind == "optimiser":
        return True
    if code is None or not source.reads(code.step, code):
        return False
    if chain.link in ("chain", "truncated"):
        return True
    # With no chain to go by, it must be a rate times something that reads the value directly.
    others = [source.update(s) for s, update in source.run.updates.items() if _has_chain(update)]
    moving = {
        each.step
        for each in others
        if each and source.flow.variable(each.place) and _is_scaled(source, each, each.step)
    }
    is_direct = source.reads(code.step, code, avoiding=moving - {code.step})
    own = source.flow.variable(code.place)
    is_penalty = own in {source.flow.variable(factor) for factor, _ in factors(code.step)}
    is_scaled = any(_is_scaled(source, code, each) for each in source.flow.aliases(code.step))
    is_looped = chain.loop is not None or is_after_loop(source, site)
    return is_direct and is_scaled and is_looped and not code.decays and not is_penalty


def is_after_loop(source: Source, site: int) -> bool:
    """Whether an update follows a loop in its own block, and that loop works out its slope."""
    code = source.update(site)
    if code is None:
        return False
    flow = source.flow
    block = flow.parents[flow.statement(code.node)]
    return any(
        isinstance(around, ast.For | ast.While)
        and flow.parents[around] is block
        and _counts(source, around)
        for node in flow.slice(code.step)
        for around in flow.ancestors(node)
    )


def _counts(source: Source, loop: ast.For | ast.While) -> bool:
    """Whether the loop only repeats, and does not go through the rows of the data."""
    names = {source.flow.variable(n) for n in ast.walk(getattr(loop, "target", ast.Pass()))}
    sums = (each for each in ast.walk(loop) if isinstance(each, ast.Assign | ast.AugAssign))
    reads = (n for each in sums for n in ast.walk(each.value) if isinstance(n, ast.Name))
    return not any(source.flow.variable(node) in names for node in reads)


def _has_chain(update: RecordedUpdate) -> bool:
    return len(update.chains) == 1 and update.chains[0].link == "chain"


def _is_scaled(source: Source, code: UpdateCode, node: ast.AST) -> bool:
    """Whether a constant other than 1 is one of the factors."""
    return any(
        not seen[0].shape and abs(seen[0].values[0]) != 1 and not source.reads(factor, code)
        for factor, below in factors(node)
        if not below and (seen := source.operand(factor))
    )


def _is_long_chain_of_arrays(run: Recording, site: int) -> bool:
    chain = run.updates[site].chains[0]
    return (
        chain.link == "chain" and chain.count >= _LONG_CHAIN and bool(chain.steps[0].moves[0].shape)
    )


def _memories(source: Source, codes: dict[int, UpdateCode]) -> dict[int, bool]:
    """The sums that another step is only a multiple of, or is divided by."""
    uses = {site: _carried(source, code) for site, code in codes.items()}
    variables = {site: source.flow.variable(code.place) for site, code in codes.items()}
    found = {}
    for site, code in codes.items():
        for user, used in uses.items():
            role = used.get(variables[site])
            mutual = uses[site].get(variables[user]) == role and not code.decays
            is_kept = role != "term" or (code.decays and not codes[user].decays)
            if role and is_kept and variables[user] != variables[site] and not mutual:
                found[site] = role == "divisor"
    return found


def _carried(source: Source, code: UpdateCode) -> dict[object, str]:
    flow, found = source.flow, dict[object, str]()
    whole = code.node if isinstance(code.node, ast.BinOp) else code.step
    waiting: list[tuple[ast.AST, str]] = [(code.step, "multiple")]
    seen = set()
    for factor, _ in factors(code.step):
        waiting += [(term, "term") for term in terms(factor) if term is not factor]
    waiting += [(term, "term") for term in terms(whole) if term is not code.step]
    for node, role in waiting:
        if node in seen:
            continue
        seen.add(node)
        parts = list(factors(node, role == "divisor"))
        varying = [factor for factor, below in parts if not below and source.reads(factor, code)]
        for factor, below in parts:
            if below or varying == [factor]:
                found.setdefault(flow.variable(factor), "divisor" if below else role)
                if flow.variable(factor) != flow.variable(code.place):
                    sums = (flow.parents[n] for n in flow.copies(factor) if _is_added(source, n))
                    for each in sums if isinstance(factor, ast.Name) else ():
                        found.setdefault(flow.variable(getattr(each, "target", each)), role)
                    passed_on = (
                        each for each in flow.copies(factor) if not _is_added(source, each)
                    )
                    waiting += [(each, "divisor" if below else role) for each in passed_on]
    found.pop(None, None)
    return found


def _is_added(source: Source, node: ast.AST) -> bool:
    parent = source.flow.parents.get(node)
    return isinstance(parent, ast.AugAssign) and isinstance(parent.op, ast.Add | ast.Sub)


def _is_scratch(run: Recording, site: int, sites: list[int]) -> bool:
    """A sum that starts afresh several times within one run of another update."""
    starts = [chain.steps[0].tick for chain in run.updates[site].chains if chain.steps]
    return any(
        sum(chain.loop.entered < tick < (chain.loop.left or math.inf) for tick in starts) > 1
        for other in sites
        if other != site
        for chain in run.updates[other].chains[:1]
        if chain.loop
    )


def _together(group: list[Chain], chain: Chain) -> bool:
    first = group[0]
    if any(each.site == chain.site for each in group) or abs(first.count - chain.count) > 1:
        return False
    if first.count == 1 or chain.count == 1:
        return first.count == chain.count
    return chain.steps[0].tick < first.steps[1].tick


def _best_of(runs: list[WatchedDescent]) -> WatchedDescent:
    """Of a sweep over rates or starts, the run that came nearest to resting."""
    longest = max(each.count for each in runs)
    return min(runs, key=lambda each: (each.count == 1 < longest, each.slowing))
