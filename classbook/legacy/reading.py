"""Released readers that return less than today's do."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from classbook.course.grading.listing import list_files
from classbook.course.grading.submission import choose_files
from classbook.reading.cells import split_cells
from classbook.reading.examples import Batch, Label, Schema, Source, read_new, read_training
from classbook.reading.options import NO_HINTS, Reading
from classbook.reading.streams import faults_named, open_stream


def read_cells(path: Path, options: Reading) -> tuple[Iterator[pd.DataFrame], str]:
    """Return all of a file's chunks, and its delimiter ("" for a workbook)."""
    with faults_named(str(path), options), ExitStack() as stack:
        cells = split_cells(open_stream(path, stack), options, NO_HINTS)
        return iter(list(cells.chunks)), cells.delimiter


def read_examples(
    source: Source, label: Label | None, options: Reading, stream: bool = False
) -> tuple[Schema, Iterator[Batch]]:
    """Return what `read_training` does, with only the rows and labels in each batch."""
    schema, batches = read_training(source, label, options, stream=stream)
    return schema, ((batch.rows, batch.labels) for batch in batches)


def read_like(
    source: Source, schema: Schema, options: Reading, label: Label | None = None
) -> Iterator[Batch]:
    """Return what `read_new` does, with only the rows and labels in each batch."""
    return ((batch.rows, batch.labels) for batch in read_new(source, schema, options, label))


def read_submission(path: Path) -> dict[str, bytes]:
    """Return the assignments' files by name, with the other modules that lie beside them."""
    return choose_files(path.name, list_files(path)).files
