"""Files of arrays from MATLAB and numpy. They have no columns to name, so Python loads them."""

import re

from gdtui.common.errors import InputError

_NAMES = "Load it in Python, with the names of your own arrays in place of X and y:"
# How each kind of file begins, and what is said about it.
_FORMATS = {
    rb"MATLAB 7\.3": (
        f"This is a MATLAB 7.3 file (.mat), not a table. {_NAMES}\n"
        "  import gdtui, h5py; data = h5py.File({path!r})\n"
        "  print(gdtui.fit(data['X'][:].T, data['y'][:].ravel()))"
    ),
    rb"MATLAB 5\.0": (
        f"This is a MATLAB file (.mat), not a table. {_NAMES}\n"
        "  import gdtui, scipy.io; data = scipy.io.loadmat({path!r})\n"
        "  print(gdtui.fit(data['X'], data['y'].ravel()))"
    ),
    rb"PK\x03\x04.{26}[^\x00/]+\.npy": (
        f"This is a NumPy archive (.npz), not a table. {_NAMES}\n"
        "  import gdtui, numpy; data = numpy.load({path!r})\n"
        "  print(gdtui.fit(data['X'], data['y']))"
    ),
    rb"\x93NUMPY": (
        "This is a NumPy array (.npy), not a table. To predict its last column, use Python:\n"
        "  import gdtui, numpy; data = numpy.load({path!r})\n"
        "  print(gdtui.fit(data[:, :-1], data[:, -1]))"
    ),
}


def refuse_arrays(head: bytes, path: object) -> None:
    """`head` is the start of the file. A pipe has no `path`."""
    for start, message in _FORMATS.items():
        if re.match(start, head, re.DOTALL):
            raise InputError(message.format(path=path if isinstance(path, str) else "FILE"))
