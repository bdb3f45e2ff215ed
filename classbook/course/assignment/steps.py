"""The `[[step]]` tables of assignment.toml."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, fields, replace

from classbook.course.assignment.edits import Edit, replacing
from classbook.course.assignment.rubric import one_of
from classbook.course.checking.declaring import module_file, module_name
from classbook.course.checking.notebooks import file_name
from classbook.course.checking.rewriting import assignments_to
from classbook.course.checking.tracing import SolutionStep


def read_step(table: dict, solutions: Mapping[str, str]) -> SolutionStep:
    """Return a step, or raise ValueError unless its solution sets such a variable."""
    for each in fields(SolutionStep):
        if each.default is MISSING and each.name not in table:
            raise ValueError(f"a step needs a {each.name}")
    kinds = {each.name: each.type for each in fields(SolutionStep)}
    for name, value in table.items():
        one_of(name, list(kinds), "field of a step")
        if type(value) is not kinds[name]:
            raise ValueError(
                f"{name} must be {'a text' if kinds[name] is str else 'true or false'}"
            )
    module = module_name(table["module"])
    file = module_file(module)
    if file not in solutions:
        raise ValueError(f"`modules` lists no {file}")
    try:
        variable = ast.unparse(ast.parse(table["variable"], mode="eval"))
    except SyntaxError:
        raise ValueError(f"{table['variable']!r} is no variable") from None
    if not assignments_to(ast.parse(solutions[file]), table["function"], variable):
        name = file_name(solutions[file].split("\n"), file)
        raise ValueError(f"{name} has no function {table['function']} that sets {variable}")
    return replace(SolutionStep(**table), module=module, variable=variable)


def power_edits(solutions: Mapping[str, str], steps: Sequence[SolutionStep]) -> Iterator[Edit]:
    """Yield edits that square a step or take its square root.

    Such an edit may leave the solution right, as squared distances give the same neighbours. One
    that still passes the checks is recorded as a further right way through the steps.
    """
    for step in steps:
        file = module_file(step.module)
        last = assignments_to(ast.parse(solutions[file]), step.function, step.variable)[-1]
        if isinstance(last, ast.Assign) and ast.unparse(last.targets[0]) == step.variable:
            for power in (2, 0.5):
                new = f"({ast.unparse(last.value)}) ** {power}"
                yield replacing(file, solutions[file], last.value, new)
