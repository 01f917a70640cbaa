from itertools import count

import numpy as np
import pytest

from gdtui.inputs.load import load
from gdtui.settings import Settings


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Load text or bytes as a data file, with settings as keywords."""
    folder, serial = tmp_path_factory.mktemp("tables"), count()

    def read(content, **settings):
        path = folder / f"table{next(serial)}.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(str(path), Settings().changed(settings))

    return read


@pytest.fixture(scope="session")
def numbers(read):
    """The rows that a fit would use, features first."""

    def numbers(content, **settings):
        data = read(content, **settings).problem.data
        return np.column_stack([data.features, data.target]).tolist()

    return numbers
