"""What is handed in: both PDFs, and hw3's zip."""

from collections.abc import Callable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from typst import TypstError

from classbook.errors import InputError
from classbook.files import replacing, write_whole
from classbook.homework.figures import hw1_figures, hw3_figures
from classbook.homework.results import NAME, NO_NETID, read_results
from classbook.report.pdf import compile_pdf
from classbook.resources import module_file

WRITEUPS: dict[str, tuple[str, Callable]] = {
    "hw3": ("challenge", hw3_figures),
    "hw1": ("newsgroups", hw1_figures),
}


def write_up(folder: Path, netid: str) -> tuple[list[Path], list[str]]:
    """Write up the experiments in results.json. Return the files, and the experiments not run."""
    results = read_results(folder)
    written = []
    not_run = []
    for homework, (experiment, draw) in WRITEUPS.items():
        if experiment not in results:
            not_run.append(experiment)
            continue
        try:
            values = results[experiment] | {"author": None if netid == NO_NETID else netid}
            pdf = compile_pdf(f"{homework}.typ", values, draw(values))
        except (KeyError, TypeError, ValueError, TypstError) as error:
            raise InputError(
                f"{folder / NAME} is incomplete ({error}): run `classbook {experiment}` again."
            ) from None
        written.append(folder / f"{homework}-{netid}.pdf")
        write_whole(written[-1], pdf)
        if homework == "hw3":
            written.append(_zip_hw3(written[-1]))
    if not written:
        raise InputError(f"There are no results in {folder / NAME}: start with `classbook run`.")
    return written, not_run


def _zip_hw3(pdf: Path) -> Path:
    """Pack the files that hw3 asks for, and return the zip's path."""
    predictions = [pdf.with_name(f"predictions-{m}.dat") for m in ("BestClassifier", "BoostedDT")]
    modules = map(module_file, ("boostedDT", "bestClassifier", "naiveBayes"))
    path = pdf.with_suffix(".zip")
    with (
        replacing(path) as scratch,
        ZipFile(scratch, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for file in (pdf, *modules, *predictions):
            archive.write(file, file.name)
    return path
