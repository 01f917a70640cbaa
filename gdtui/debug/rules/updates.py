"""Updates that never reach the parameters."""

import ast
import re
from collections.abc import Iterator
from difflib import get_close_matches

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, as_update, calls, is_product, last_word
from gdtui.debug.evidence.source import PLACES, Edits, last_name, names_in, names_read, targets
from gdtui.debug.rules import pytorch_steps
from gdtui.debug.rules.change import Change

Proposal = tuple[ast.AST, Edits, str]  # what is blamed, the edits, and what was seen
_MOST_OF_A_KIND = 4
_CLEARING = re.compile(r"zero_grad\(|grad(\.data)?(\.zero_\(| *= *(0|None|\w+\.zeros))")


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    kinds = (
        _lost,
        _item_of_a_list,
        _misspelt,
        _discarded,
        _outside,
        _started_again,
        _left_out,
        pytorch_steps.proposals,
        _cleared_too_soon,
    )
    for kind in kinds:
        for _, (blamed, edits, seen) in zip(range(_MOST_OF_A_KIND), kind(loop, case), strict=False):
            tried = "gdtui replayed your program with that mended."
            # A statement that does nothing needs less proof than a guess does.
            least_gain = 0.001 if kind is _lost and isinstance(blamed, ast.Expr) else 0.03
            least_gain = 0.25 if kind is _started_again else least_gain
            yield Change("no-update", blamed, edits, seen, tried, least_gain)


def _lost(loop: Loop, case: Case | None) -> Iterator[Proposal]:
    """A step whose result is thrown away, or is given to another variable."""
    source, assigned, in_place = loop.source, {}, {}
    for statement in loop.statements:
        value = getattr(statement, "value", None)
        value = value.comparators[0] if isinstance(value, ast.Compare) else value
        update = (
            as_update(value) if value and isinstance(statement, ast.Assign | ast.Expr) else None
        )
        if not update or not is_product(update.step):
            continue
        place, target = source.text(update.place), next(iter(targets(statement)), None)
        is_same = target is not None and source.text(target) in (place, f"{place}[:]")
        is_used = target is not None and any(
            last_name(target) in names_read(each)
            for each in loop.statements
            if each is not statement
        )
        if is_same and isinstance(target, ast.Name) and _is_borrowed(loop, target):
            summary, sign = (
                loop.summary(update.place),
                "-" if isinstance(update.node.op, ast.Sub) else "+",
            )
            field = ".data" if summary and summary.kind in ("tensor", "object") else ""
            in_place[statement] = f"{place}{field} {sign}= {source.text(update.step)}"
        elif (
            not is_same
            and (not is_used or not case)
            and (not case or last_name(update.place) not in loop.moving or not target)
        ):
            also = f"{source.text(target)} = " if target and is_used else ""
            assigned[statement] = f"{also}{place} = {source.text(update.node)}"
    for texts, seen in (
        (
            in_place,
            "This line gives the name a new value, so the parameter itself does not change.",
        ),
        (assigned, "This line works out a new value, but does not store it in the parameter."),
    ):
        if texts:
            yield next(iter(texts)), source.replace(texts), seen
        if len(texts) > 1:
            yield from ((each, source.replace({each: text}), seen) for each, text in texts.items())


def _item_of_a_list(loop: Loop, case: Case | None) -> Iterator[Proposal]:
    """A number that a `for` takes from a list cannot be changed in place."""
    source = loop.source
    for update in (each for each in loop.updates if loop.is_scalar(each.step)):
        statement, name = source.statement(update.node), source.text(update.place)
        around = source.parents[statement]
        if not isinstance(around, ast.For) or name not in map(source.text, targets(statement)):
            continue
        items, lists = [around.target], [around.iter]
        if isinstance(around.iter, ast.Call) and last_name(around.iter.func) == "zip":
            items, lists = getattr(around.target, "elts", []), around.iter.args
        for item, owner in zip(items, lists, strict=False):
            if source.text(item) == name and isinstance(owner, PLACES):
                texts = {
                    around.target: f"index, {source.text(around.target)}"
                    if len(items) == 1
                    else f"index, ({', '.join(map(source.text, items))})",
                    around.iter: f"enumerate({source.text(around.iter)})",
                    targets(statement)[0]: f"{source.text(owner)}[index]",
                }
                seen = f"This line changes only {name}, so {source.text(owner)} keeps its values."
                if "index" not in names_in(source.scope(statement)):
                    yield statement, source.replace(texts), seen


def _misspelt(loop: Loop, case: Case | None) -> Iterator[Proposal]:
    """A value is given to a name that nothing reads, and that is nearly the name of another."""
    source = loop.source
    loaded = (e for e in source.files if isinstance(getattr(e, "ctx", None), ast.Load))
    read = {(type(each), last_name(each)) for each in loaded}
    for statement in loop.statements:
        for target in targets(statement) if isinstance(statement, ast.Assign) else ():
            name, text = last_name(target), source.text(target)
            if (type(target), name) in read or not text.endswith(name):
                continue
            used = set().union(*map(names_read, source.block(statement)))
            for meant in get_close_matches(name, sorted(used - {name}), 1, 0.85):
                edits = source.replace({target: text.removesuffix(name) + meant})
                yield statement, edits, f"Nothing reads {name}, and {meant} keeps its first value."


def _is_borrowed(loop: Loop, name: ast.Name) -> bool:
    """Whether it names an item of a list, or an argument that is not returned."""
    source = loop.source
    items = {
        e.id
        for around in source.loops_around(name)
        if isinstance(around, ast.For)
        for e in ast.walk(around.target)
        if isinstance(e, ast.Name)
    }
    scope = source.scope(name)
    is_handed_on = any(
        name.id in names_read(each)
        and each.lineno > name.lineno
        and isinstance(each, ast.Return | ast.Assign | ast.Expr)
        for each in ast.walk(scope)
        if isinstance(each, ast.stmt)
    )
    return name.id in items or (scope is not source.scope(loop.node) and not is_handed_on)


def _discarded(loop: Loop, case: Case | None) -> Iterator[Proposal]:
    """A function returns the new parameters, and its caller does not keep them."""
    source = loop.source
    for statement in loop.statements:
        call = getattr(statement, "value", None)
        kept = [last_name(each) for each in targets(statement)]
        if not isinstance(call, ast.Call) or (kept and case) or isinstance(statement, ast.Return):
            continue
        function = source.functions.get(last_name(call.func))
        returns = (
            [e.value for e in ast.walk(function) if isinstance(e, ast.Return) and e.value]
            if function
            else []
        )
        given = [each for each in call.args if isinstance(each, PLACES)]
        if not returns or any(
            set(kept) & names_read(e)
            for e in loop.statements
            if e is not statement
            and last_name(getattr(e, "value", None)) != "print"
            and len(kept) == 1
        ):
            continue
        results = getattr(returns[-1], "elts", returns[-1:])
        alike = [
            next((e for e in given if last_name(e) and last_name(e) in source.text(r)), None)
            for r in results
        ]
        for places in dict.fromkeys(
            [(*alike,), (*given[: len(results)],), (*given[1 : len(results) + 1],)]
        ):
            names = [
                source.text(each) if each else kept[n] if n < len(kept) else "_"
                for n, each in enumerate(places)
            ]
            if len(places) == len(results) and any(places) and names != kept:
                text = f"{', '.join(names)} = {source.text(call)}"
                seen = f"{last_name(call.func)} returns the new parameters, but they are not kept."
                yield statement, source.replace({statement: text}), seen


def _outside(loop: Loop, case: Case | None) -> Iterator[Proposal]:
    """The update is indented too little."""
    source, block = loop.source, loop.source.block(loop.node)
    following = []
    for statement in block[block.index(loop.node) + 1 :]:
        update = as_update(statement) or as_update(getattr(statement, "value", statement))
        if not (update and is_product(update.step)) and not calls([statement], "step", "backward"):
            break
        following.append(statement)
    if following and not (case and not calls(following, "step")):
        edits = source.move(following, loop.node.body[-1], after=True)
        yield following[0], edits, "This line is outside the loop, so it runs only once."


def _cleared_too_soon(loop: Loop, case: Case | None) -> Iterator[Proposal]:
    """The slopes are set to 0 after backward(), and before the step has used them."""
    source = loop.source
    for backward in map(source.statement, calls(loop.statements, "backward")) if not case else ():
        block = source.block(backward)
        later = block[block.index(backward) + 1 :]
        steps = [e.node for e in loop.updates] + [*calls(loop.statements, "step")]
        stepping = [e for e in later if not set(steps).isdisjoint(ast.walk(e))]
        between = later[: later.index(stepping[0])] if stepping else []
        if clearing := [each for each in between if _CLEARING.search(source.text(each))]:
            blamed = [e for e in ast.walk(clearing[0]) if isinstance(e, ast.stmt)][-1]
            seen = "This line clears the gradient before the step can use it."
            yield blamed, source.move(clearing, stepping[-1], after=True), seen


def _started_again(loop: Loop, case: Case | None) -> Iterator[Proposal]:
    """The parameters get their first values inside a loop."""
    source = loop.source
    header = source.text(loop.parent.node).partition("\n")[0] if loop.parent else ""
    is_in_epochs = case and loop.parent and re.search("epoch|iter", header, re.I)
    if case and not is_in_epochs and not case.has_room(0.4):
        return
    around = loop.parent.node if loop.parent and is_in_epochs else loop.node
    words = {last_name(each.place) for each in loop.updates}
    words |= {
        str(e.routes[0][0])
        for e in (case.descent.target if case else loop.execution).variables
        if e.has_autograd or case
    }
    words |= {last_name(getattr(e.func, "value", None)) for e in calls(loop.statements, "step")}
    made: set[str] = set()
    starts = []
    for statement in around.body:
        names = set(map(last_name, targets(statement)))
        is_start = isinstance(statement, ast.Assign) and not names_read(statement) & (made | names)
        value = getattr(statement, "value", None)
        is_built = any(
            isinstance(each, ast.Call)
            and re.search("^[A-Z]|init|reset|build", last_name(each.func))
            for each in getattr(value, "elts", [value])
        )
        if (is_start and (names & words or is_built)) or (
            isinstance(statement, ast.Expr) and is_built
        ):
            starts.append(statement)
        else:
            made |= names
    if starts:
        seen = "This line starts the model afresh in each pass of the loop, so nothing is kept."
        is_repeat = {*map(source.text, starts)} <= {source.text(e) for e in source.block(around)}
        yield starts[0], source.delete(*starts) if is_repeat else source.move(starts, around), seen


def _left_out(loop: Loop, case: Case | None) -> Iterator[Proposal]:
    """One parameter has no update, though its like has."""
    if not case:
        return
    source = loop.source
    updated = {last_name(each.place) for each in case.updates}
    assigned = {last_name(target) for each in loop.statements for target in targets(each)}
    read = set().union(*map(names_read, loop.statements))
    numbers = {last_name(e) for e in loop.sites if isinstance(e, PLACES) and loop.summary(e)}
    known = assigned | {e.value for e in loop.expressions if isinstance(e, ast.Constant)} | read
    missing: list[tuple[str, ast.stmt, list[str]]] = []
    for update in case.updates:
        statement, word = source.statement(update.node), last_name(update.place)
        slopes = names_read(update.step) - {word}
        for idle in sorted(numbers - assigned - loop.moving - updated - {"T"}):
            swaps = [(slope, slope.replace(word, idle)) for slope in slopes if word in slope]
            swaps += [
                (s, new)
                for s in slopes & assigned
                for new in assigned - read - updated
                if idle.lower() in new.lower()
            ]
            for slope, new in swaps:
                if new in known and new not in updated:
                    lines = [
                        re.sub(
                            rf"\b{re.escape(word)}\b",
                            idle,
                            re.sub(rf"\b{re.escape(slope)}\b", new, e),
                        )
                        for e in source.lines(statement)
                    ]
                    updated.add(idle)
                    missing.append((idle, statement, lines))
                    break
    # A layer's weights and its bias are often left out together.
    alone = [[each] for each in missing]
    for group in [missing, *alone] if len(missing) == 2 else alone:
        idle, statement, _ = group[0]
        lines = [line for *_, own in group for line in own]
        seen = f"Nothing updates {idle}, so it keeps its first value."
        yield statement, source.insert(statement, lines, after=True), seen
    yield from _short_ranges(loop, case)


def _short_ranges(loop: Loop, case: Case) -> Iterator[Proposal]:
    """The loop that updates the layers leaves one out."""
    source = loop.source
    families = {re.sub(r"\d+", "", name) for name in case.descent.names}
    idle = [e.name for e in case.descent.idle if re.sub(r"\d+", "", e.name) in families]
    idle = [name for name in idle if re.sub(r"\d", "", last_word(name)) != name]
    steppers = [e.node for e in case.updates] + [
        e
        for e in loop.expressions
        if isinstance(e, ast.Call) and re.search("update|backward|step", last_name(e.func))
    ]
    headers = {
        e.iter
        for node in steppers
        for e in source.loops_around(node)[:1]
        if isinstance(e, ast.For) and e is not loop.node
    }
    for header in sorted(headers, key=source.place) if idle else ():
        seen = f"This loop leaves out {idle[0]}, so it keeps its first value."
        for node in ast.walk(header):
            if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
                yield header, source.replace({node: source.text(node.value)}), seen
            if isinstance(node, ast.Call) and last_name(node.func) == "range":
                for bound, move in ((e, m) for e in node.args[:2] for m in (1, -1)):
                    yield header, source.replace({bound: source.shifted(bound, move)}), seen
