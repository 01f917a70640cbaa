"""Runs a gdtui command in this process."""

import contextlib
import io
import json
from typing import NamedTuple

import pytest

from gdtui.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


def gdtui(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as exit,
    ):
        main([str(argument) for argument in arguments])
    return Result(exit.value.code, out.getvalue(), err.getvalue())
