"""Which of a table's columns a flag names, and which stand for a model's."""

from dataclasses import replace
from itertools import chain, islice

from classbook.errors import InputError
from classbook.reading.frames import Table
from classbook.reading.messages import counted, format_list, plural, warn
from classbook.reading.schema import Schema
from classbook.reading.spellings import plain


def find_column(name: object, table: Table, flag: str) -> str:
    """Return the column of this name, or else at this position from 1."""
    name = str(name)
    found = _lookup(name, table.names)
    if found is None and name.isdecimal() and 1 <= int(name) <= len(table.names):
        found = table.names[int(name) - 1]
    if found is None:
        raise InputError(f"{flag}: {table.source} has no column {name!r}. {_listing(table)}")
    return found


def match_columns(
    table: Table, schema: Schema, labelled: bool, label: str | None
) -> dict[str, str]:
    """Return the table's name for each of the schema's inputs, and for its label if it has one.

    `label` is the table's name for that, if the user gave one.
    """
    names = [name for name in table.names if name != label]
    needed = list(schema.inputs)
    if labelled and not label:
        needed.append(schema.label)
    if table.documents:
        if len(schema.inputs) > 1 or set(schema.kinds.values()) == {"number"}:
            raise InputError(
                f"{table.source} holds texts, but the model needs {format_list(needed)}."
            )
        places = dict(zip([*schema.inputs, schema.label], names, strict=False))
    elif table.header and (schema.header or set(names) >= set(needed)):
        places = _by_name(names, schema)
    else:
        places = _by_position(table, names, schema, needed)
    if label:
        places[schema.label] = label
    if lacking := [name for name in needed if name not in places]:
        columns = f"{plural('column', len(lacking))} {format_list(lacking)}"
        hint = _hint_on_header(table, schema, labelled) if lacking == needed else ""
        raise InputError(f"{table.source} lacks the {columns}. {_listing(table)}{hint}")
    return places


def with_fields_of_nulls(table: Table, schema: Schema) -> Table:
    """Add blank columns such as `user.age`, if `user` is null in every row.

    Such an object shows no fields, and so the table would seem to lack them. A table of several
    chunks gets none, as a later chunk may hold fields that would then be lost.
    """
    lacking = [name for name in schema.inputs if name not in table.names]
    objects = {
        field: name for field in lacking for name in table.names if field.startswith(f"{name}.")
    }
    if not objects:
        return table
    head = list(islice(table.chunks, 2))
    if len(head) != 1:
        return replace(table, chunks=chain(head, table.chunks))
    [rows] = head
    is_null = (rows.isna() | (rows.astype(object) == "")).all()
    fields = {field: rows[name] for field, name in objects.items() if is_null[name]}
    return replace(table, names=[*table.names, *fields], chunks=iter([rows.assign(**fields)]))


def _hint_on_header(table: Table, schema: Schema, labelled: bool) -> str:
    if table.keyed:
        return ""
    flag = "--lines" if schema.hints().documents and not labelled else "--no-header"
    return f" If it has no header, pass {flag}."


def _by_name(names: list[str], schema: Schema) -> dict[str, str]:
    present = set(names)
    trained = set(schema.names)
    others = [name for name in names if name not in trained]
    wanted = *schema.inputs, schema.label
    found = {name: name if name in present else _lookup(name, others) for name in wanted}
    if schema.names == ["text", "folder"] and len(names) > 1 and names[-1] != found["text"]:
        # A model that learned from a folder has been given a table.
        found["folder"] = found["folder"] or names[-1]
    return {name: place for name, place in found.items() if place}


def _by_position(table: Table, names: list[str], schema: Schema, needed: list[str]) -> dict:
    """One side has no names, so only the training file's order can match them."""
    unlabelled = [name for name in schema.names if name != schema.label]
    for order in (unlabelled, schema.names, needed):
        if len(order) == len(names) and set(order) >= set(needed):
            if (schema.header or table.header) and len(names) > 1:
                message = "Without names on both sides, columns match by position."
                if schema.hints().documents:
                    message += " If each line is one text, pass --lines."
                warn(message)
            return dict(zip(order, names, strict=True))
    raise InputError(
        f"{table.source} has {counted(len(names), 'column')}, and the model needs {len(needed)}: "
        f"{format_list(needed)}."
    )


def _lookup(name: str, names: list[str]) -> str | None:
    """Return the column of this name, or else the only one that is another spelling of it."""
    if name in names:
        return name
    alike = [other for other in names if plain(other) == plain(name)]
    return alike[0] if len(alike) == 1 else None


def _listing(table: Table) -> str:
    return f"Its columns are {format_list(table.names)}."
