"""Text tables, workbooks and ARFF. The last two become CSV, so that one reader serves all."""

import re
from collections.abc import Callable
from functools import partial
from typing import IO, TextIO

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback
from gdtui.inputs.tables.arrays import refuse_arrays
from gdtui.inputs.tables.cells import quoted
from gdtui.inputs.tables.decode import HEAD_BYTES, as_text, detect_encoding
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table, read_table
from gdtui.settings import Settings

Reader = Callable[..., Table]

_WORKBOOK = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_ARFF = re.compile(r"^\ufeff?[ \t]*@attribute\s", re.IGNORECASE | re.MULTILINE)


def read_any_format(
    file: IO[bytes], settings: Settings, on_progress: ProgressCallback, to_predict: bool
) -> Table:
    """The content decides the format, as a pipe has no name."""
    read = partial(read_table, on_progress=on_progress, to_predict=to_predict)
    file.seek(0)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    refuse_arrays(head, getattr(file, "name", None))
    if head.startswith(_WORKBOOK):
        return _workbook(read, file, settings, on_progress)
    if settings.sheet is not None:
        raise InputError("--sheet applies to a workbook, and this is a text file. Leave it out.")
    encoding = settings.encoding or detect_encoding(head)
    is_arff = _ARFF.search(head.decode(encoding, "replace"))
    try:
        with as_text(file, encoding) as text:
            table = _arff(read, text, settings, on_progress) if is_arff else read(text, settings)
    except UnicodeError:
        raise InputError(f"It is not {encoding} text. Try another --encoding.") from None
    table.encoding = encoding
    return table


def _workbook(
    read: Reader, file: IO[bytes], settings: Settings, on_progress: ProgressCallback
) -> Table:
    from gdtui.inputs.tables.workbook import mark_unsaved, sheet_as_csv

    if settings.encoding:
        raise InputError("--encoding applies to a text file, and this is a workbook. Leave it out.")
    with sheet_as_csv(file, settings.sheet, on_progress) as (text, name, names):
        try:
            table = read(text, settings, separator=",")
        except InputError as error:
            if len(names) == 1:
                raise
            others = listed([other for other in names if other != name])
            raise InputError(f"Sheet {quoted(name)}: {error} --sheet can name {others}.") from None
    mark_unsaved(table)
    table.sheet = name if len(names) > 1 else ""
    return table


def _arff(read: Reader, text: TextIO, settings: Settings, on_progress: ProgressCallback) -> Table:
    from gdtui.inputs.tables.arff import arff_as_csv

    if settings.header is False:
        raise InputError("An ARFF file always names its columns. Leave out --no-header.")
    with arff_as_csv(text, on_progress) as (rows, attributes):
        declared = {
            at: [value for value in attribute.values if value != "?"]
            for at, attribute in enumerate(attributes)
            if not attribute.numeric
        }
        return read(rows, settings.replaced(header=True), separator=",", declared=declared)
