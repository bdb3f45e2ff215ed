"""From new rows to a table of decisions, with the columns that identify and explain them."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classbook.classify.explanations.reasons import Reasons
from classbook.classify.findings import Finding
from classbook.classify.model import Model, open_model, read_for, with_progress
from classbook.classify.output.tables import check_ending, ending, write_table
from classbook.classify.policy import Policy, Rule
from classbook.classify.watching import Watch, refuse, warn_of
from classbook.errors import InputError
from classbook.files import check_outputs
from classbook.reading.examples import Examples
from classbook.reading.options import Reading
from classbook.reading.tables import Source, describe_source, files_read


def predict(
    model: Model | str | Path,
    data: Source,
    probabilities: bool = False,
    loss: str | Path | pd.DataFrame | None = None,
    reject_cost: float | None = None,
    *,
    top: int | None = None,
    threshold: float | None = None,
    positive: object = None,
    keep: str | Sequence[str] = (),
    as_: str = "prediction",
    why: bool = False,
    encoder: str | None = None,
    output: str | Path | None = None,
    strict: bool = False,
    anyway: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """Return a row per input row, in order and under a DataFrame's own index.

    The columns are those to `keep`, the prediction, a document's `file`, any probabilities, and
    any reasons. Each keyword is the `classbook predict` flag of that name. `attrs["findings"]`
    lists the ways in which the rows are unlike training's.
    """
    keep = [keep] if isinstance(keep, str | int) else list(keep)
    options = Reading.of(reading, predict)
    rule = Rule(top, threshold, loss, reject_cost, positive)
    check_outputs([output], chain([model, loss], files_read(data, options)))
    _check_flags(output, bool(probabilities or keep or why), strict, anyway)
    model = open_model(model, encoder)
    policy = Policy(model, rule, options)
    reasons = Reasons(model) if why else None

    watch = Watch(model, describe_source(data))
    parts = []
    ranked = []
    for batch in with_progress(read_for(watch, data, options, keep=keep), "Predicting"):
        p = model.score_rows(batch.rows)
        eligible = ~batch.rows.index.isin(list(batch.non_data_rows))
        is_blank = batch.rows.index.isin(list(batch.unanswered))
        actions = policy.choose(p, eligible)
        prediction = {as_: _blanked(policy.name(actions, batch.label_dtype), is_blank)}
        paths = {"file": batch.rows.index} if _is_folder(batch) else {}
        columns: dict[str, Any] = {}
        if probabilities:
            columns |= {f"p({label})": p[:, k] for k, label in enumerate(model.classes)}
        if reasons:
            columns |= reasons(batch.rows, _classes_to_explain(p, actions, policy))
        columns = {name: pd.Series(cells).mask(is_blank).array for name, cells in columns.items()}
        parts.append(_lay_out(batch, prediction, paths | columns))
        if top is not None:
            ranked.append((p, eligible, is_blank))
    findings = watch.findings()
    _act_on(findings, strict, anyway)
    # A folder's paths have a column of their own.
    table = pd.concat(parts, ignore_index=_is_folder(batch))
    if len(ranked) > 1:  # A budget is shared by all the batches.
        p, eligible, is_blank = map(np.concatenate, zip(*ranked, strict=True))
        table[as_] = _blanked(policy.name(policy.choose(p, eligible), batch.label_dtype), is_blank)
    table.attrs["findings"] = [finding.to_json() for finding in findings]
    if output is not None:
        write_table(output, table)
    return table


def _check_flags(output: str | Path | None, adds_columns: bool, strict: bool, anyway: bool) -> None:
    if strict and anyway:
        raise InputError("Pass one of --strict and --anyway.")
    check_ending(output)
    if output is not None and ending(output) == ".dat" and adds_columns:
        raise InputError("A .dat line holds labels only: write further columns to a .csv file.")


def _classes_to_explain(p: np.ndarray, actions: np.ndarray, policy: Policy) -> np.ndarray:
    """An action that is no class, such as reject, gets the likeliest class's reasons."""
    if policy.positive is not None:
        return np.full(len(p), policy.positive)
    return np.where(actions < p.shape[1], actions, p.argmax(axis=1))


def _act_on(findings: list[Finding], strict: bool, anyway: bool) -> None:
    if strict:
        refuse(findings, True, "--strict: the data is unlike the training data.")
    elif not anyway:
        remedy = "Mend them, or pass --anyway."
        refuse(findings, False, f"Columns that matter are plainly unlike training's. {remedy}")
    warn_of(findings)


def _blanked(cells: Any, is_blank: np.ndarray) -> Any:
    """Return the cells with blanks among them, in a type in which whole numbers stay whole."""
    if not is_blank.any():
        return cells
    return pd.Series(cells).convert_dtypes().mask(is_blank).array


def _is_folder(batch: Examples) -> bool:
    return isinstance(batch.rows.index[0], str)


def _lay_out(batch: Examples, *made: dict) -> pd.DataFrame:
    """Return the kept columns and then those made, under the caller's index."""
    frames = [pd.DataFrame(columns, batch.rows.index) for columns in made if columns]
    table = pd.concat([batch.kept, *frames], axis=1)
    if len(twice := table.columns[table.columns.duplicated()]):
        raise InputError(
            f"The output would have two columns named {twice[0]!r}. Do not --keep that one, "
            "or give the prediction another name with --as."
        )
    return table.set_axis(batch.index)
