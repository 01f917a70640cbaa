"""A loop that ends before its first update, so that the run holds no descent."""

from gdtui.debug.evidence.find_descents import find_descents
from gdtui.debug.evidence.source import Source
from gdtui.debug.finding import Conclusion
from gdtui.debug.probe.records import ReplayPlan
from gdtui.debug.rules.ending import exit_test
from gdtui.debug.session import ProbeSession, snapshot_before

_SECONDS = 0.1
_MOST_LOOPS = 4


def no_steps(session: ProbeSession, source: Source) -> Conclusion | None:
    for loop in list(source.run.exited.values())[-_MOST_LOOPS:]:
        snapshot = snapshot_before(source.run, loop.entered)
        plan = ReplayPlan(_SECONDS, loop=loop.serial, keep_going=True)
        run = None if snapshot is None else session.replay(snapshot, plan)
        descents = find_descents(Source(source.program, run)) if run else []
        if loop.exit is not None and any(d.count > 3 and d.slowing < 0.5 for d in descents):
            message = (
                "This ends the loop before its first update. In a replay that ignores it, the "
                "descent runs and its steps shrink. The test should compare the size of a change, "
                "with abs(), to a small number. Check its direction, and its starting values."
            )
            test = exit_test(source, loop)
            place = source.flow.place(test) if test else source.place(loop.exit)
            return Conclusion("stops-early", "the loop ends before its first step", message, place)
    return None
