"""How often the feedback finds a mistake's step or cause: `python benchmarks/steps.py [PART...]`.

mutants        of the solutions on which the steps were developed
labelled       the model-written modules on which they were developed, each with one mistake
blind-mutants  of six other solutions, which were written to be unusual or for sparse data
blind          further modules, which a model wrote from the handouts alone
"""

import argparse
import random
import re
from collections import Counter
from dataclasses import dataclass

from grading import CORPUS, SEED, verdicts_on

from classbook.course.checking.declaring import Check
from classbook.course.checking.findings import Mark, findings
from classbook.course.checking.verdicts import Verdict
from classbook.course.checking.worked import State

MUTANTS_A_FILE = 60
# The steps that a change to each line may first make wrong. A line that is not listed feeds none.
# A word stands for the step whose title holds it. These are model-labelled.
# A tree that grows too deep may hold all the right labels, and differ first in its predictions.
STEPS_BY_LINE = {
    "plain/boostedDT.py": {
        "epsilon": [16, 17, 18, 19, 20, 21, 25],
        "beta": [14, 22],
        "weights": [16, 24, 25],
        "votes": [23, 28, 29, 30],
    },
    "plain/naiveBayes.py": {
        "priors": [15, 17, 21, 24],
        "probabilities": [6, 7, 16, 22, 23],
        "scores": [25, 26],
        "posteriors": [27, 28],
    },
    "plain/naive_bayes.py": {"priors": [6, 7, 9], "probabilities": [7, 8], "scores": [16]},
    "plain/decision_tree.py": {
        "gains": [7, 8, 12, 13, 18, 23, 25, 27, 28, 31, 32],
        "word": [26],
        "leaves": [18, 22, 23, 27, 28, 31, 32],
        "predictions": [18, 23, 27, 31, 32, 39, 41, 42, 43],
    },
    "plain/crossval.py": {"folds": [5, 7, 8, 9], "accuracies": [10], "mean": [12]},
    "loops/boostedDT.py": {
        "epsilon": [15, 16, 17, 19, 20, 21, 22, 29, 30],
        "beta": [14, 23, 26],
        "weights": [15, 27, 28, 29, 30],
        "votes": [24, 37, 39, 40],
    },
    "loops/naiveBayes.py": {
        "priors": [11, 15, 16, 17, 26, 45, 47],
        "probabilities": [6, 11, 15, 16, 18, 19, 24, 27, 28, 29, 41],
        "scores": [25, 27, 28, 30, 31],
        "posteriors": [32, 33, 34],
    },
    "loops/naive_bayes.py": {"priors": [8, 9, 11], "probabilities": [9, 10], "scores": [17, 19]},
    "masks/decision_tree.py": {
        "gains": [9, 10, 11, 17, 18, 19, 22, 23],
        "word": [20],
        "leaves": [16, 17, 18, 22, 23],
        "predictions": [18, 22, 23, 26, 32],
    },
    "loops/crossval.py": {"folds": [5, 6, 8, 9], "accuracies": [7, 12], "mean": [5, 12, 13]},
    "literal/boostedDT.py": {
        "epsilon": [12, 13, 14],
        "beta": [15],
        "weights": [11, 16],
        "votes": [17, 20],
    },
    "literal/naiveBayes.py": {
        "priors": [10, 13],
        "probabilities": [6, 7, 11, 12],
        "scores": [16, 19],
        "posteriors": [20],
    },
    "literal/naive_bayes.py": {"priors": [5, 7], "probabilities": [5, 6], "scores": [11]},
    "literal/decision_tree.py": {
        "gains": [5, 6, 9, 12, 15, 18, 21, 22],
        "word": [17],
        "leaves": [12, 15, 16, 18, 21, 22],
        "predictions": [12, 15, 18, 21, 22, 27, 29, 30],
    },
    "literal/crossval.py": {"folds": [5, 6, 8, 9, 10, 11], "accuracies": [12], "mean": [13]},
    "roundabout/boostedDT.py": {
        "epsilon": [22, 23, 25, 26, 32, 33],
        "beta": [21, 26, 27, 30],
        "weights": [21, 22, 32, 33],
        "votes": [39, 41, 42],
    },
    "roundabout/naiveBayes.py": {
        "priors": [11, 12, 15, 16, 22],
        "probabilities": [6, 11, 12, 17, 18, 19, 23, 24, 27, 28, 29, 31, 46],
        "scores": [22, 23, 24, 29, 30, 31, 39],
        "posteriors": [42],
    },
    "roundabout/crossval.py": {
        "folds": [5, 6, 7, 11, 13, 14, 17],
        "accuracies": [6, 21],
        "mean": [19, 20, 22],
    },
    "unusual/naive_bayes.py": {
        "priors": [17],
        "probabilities": [7, 8, 17, 18],
        "scores": [8, 20, 21],
    },
    "unusual/decision_tree.py": {
        "gains": [8, 12, 13, 14, 15, 19, 23, 24, 29, 30],
        "word": [23, 26],
        "leaves": [19, 24, 25, 28, 29, 30],
        "predictions": [19, 24, 28, 29, 30, 34, 35, 36, 37, 38, 39],
    },
}
BLIND_STEPS_BY_LINE = {
    "unusual/boostedDT.py": {
        "epsilon": [10, 12, 13, 14, 15, 18, 20, 25, 28],
        "beta": [9, 15, 18, 25, 28],
        "weights": [10, 12, 20],
        "votes": [25, 28, 31, 32, 34, 35],
    },
    "unusual/naiveBayes.py": {
        "priors": [16, 17, 25],
        "probabilities": [7, 8, 16, 17, 23, 24, 25],
        "scores": [28, 29, 30],
        "posteriors": [30, 31],
    },
    "unusual/crossval.py": {
        "folds": [9, 10, 11, 12, 15, 17],
        "accuracies": [20],
        "mean": [14, 20, 22],
    },
    "sparse/naive_bayes.py": {"priors": [6, 9], "probabilities": [6, 7, 8], "scores": [9, 13]},
    "sparse/decision_tree.py": {
        "gains": [7, 9, 10, 13, 17, 19, 20, 21, 22],
        "word": [19, 20, 22],
        "leaves": [13, 16, 17, 19, 20, 21, 22],
        "predictions": [13, 17, 19, 20, 21, 22, 26, 27, 28, 29, 30, 31],
    },
    "sparse/crossval.py": {"folds": [7, 8], "accuracies": [10]},
}
# A loop that ends too soon or too late is told as such, or shows in what it leaves behind.
STEPS_BY_LABEL = {
    "other": ["predictions"],
    "stopping": [State.TOO_FEW.value, State.TOO_MANY.value, "leaves", "predictions", "folds"],
}
# Wrong folds show in the models or, if those are only paired with the wrong examples, in what they
# predict.
IN_TITLES = {"folds": "model", "word": "chosen word"}

STEP = "the right step"
CRASH = "a crash on the changed line"
CAUSE = "only a cause, to be read"
AFTER = "rightly after the last step"
NOTHING = "no step or cause"
MISPLACED = "ANOTHER STEP"


@dataclass
class Faulty:
    name: str
    module: str
    source: str
    line: int  # that holds the mistake
    steps: list[str]  # that it may first make wrong


def mutants_of(file: str, steps_by_line: dict[str, list[int]]) -> list[Faulty]:
    from grading_mutants import mutants

    right = (CORPUS / file).read_text()
    sources = sorted(set(mutants(right)))
    faulty = []
    for source in random.Random(SEED).sample(sources, min(MUTANTS_A_FILE, len(sources))):
        pairs = zip(right.splitlines(), source.splitlines(), strict=False)
        line = next(number for number, (old, new) in enumerate(pairs, 1) if old != new)
        steps = [step for step, lines in steps_by_line.items() if line in lines]
        faulty.append(Faulty(file, file.split("/")[1].removesuffix(".py"), source, line, steps))
    return faulty


def written(folder: str) -> list[Faulty]:
    faulty = []
    for path in sorted((CORPUS / folder).glob("*.py")):
        source = path.read_text()
        [step] = re.findall(r"\A# Wrong from: (\w+)", source)
        line = source.count("\n", 0, source.index("# here")) + 1
        steps = STEPS_BY_LABEL.get(step, [step])
        faulty.append(Faulty(path.name, path.stem.rpartition("_")[0], source, line, steps))
    return faulty


def outcome(faulty: Faulty, failures: dict[Check, Verdict]) -> tuple[str, int, str]:
    """Return what the student is told first, the line that it points at, and its words."""
    [told] = findings([Mark(c.name, c.module, 1, 0, v) for c, v in failures.items()])
    causes = " ".join(dict.fromkeys(cause for each in told for cause in each.verdict.causes))
    lines = [each.pointed_at.line for each in told if each.pointed_at]
    line = [*lines, 0][0]
    rows = [row for each in told if each.example for row in each.example.rows]
    faults = State.WRONG, State.TOO_FEW, State.TOO_MANY, State.STOPPED
    missed = [f"{row.title} [{row.state.value}]" for row in rows if row.state in faults]
    if missed and any(IN_TITLES.get(word, word) in missed[0] for word in faulty.steps):
        return STEP, line, ""
    if told[0].verdict.line == faulty.line:
        return CRASH, faulty.line, ""
    if missed and (faulty.steps or any(row.state in faults[:-1] for row in rows)):
        return MISPLACED, line, f"{missed[0]}; {causes} {told[0].verdict.error}"
    if rows and not missed and faulty.steps == ["predictions"] and not causes:
        return AFTER, line, ""
    return CAUSE if causes else NOTHING, line, causes or told[0].verdict.summary


def measure(part: str, every: list[Faulty]) -> None:
    tally = Counter[str]()
    n_at_the_line = 0
    graded = verdicts_on([(each.module, each.source) for each in every])
    for faulty, failures in zip(every, graded, strict=True):
        if not failures:
            continue
        kind, line, words = outcome(faulty, failures)
        tally[kind] += 1
        n_at_the_line += line == faulty.line
        if kind not in (STEP, CRASH, AFTER):
            code = faulty.source.splitlines()[faulty.line - 1].strip()
            print(f"  {kind}: {faulty.name}, line {faulty.line}: {code[:80]} -> {words[:100]}")
    print(f"{part}: {tally.total()} of {len(every)} lose points; {dict(tally)}")
    print(f"{part}: the line that is pointed at is the changed one for {n_at_the_line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["mutants", "labelled", "blind-mutants", "blind"]
    )
    for part in parser.parse_args().parts:
        if part.endswith("mutants"):
            files = STEPS_BY_LINE if part == "mutants" else BLIND_STEPS_BY_LINE
            measure(part, [mutant for each in files.items() for mutant in mutants_of(*each)])
        else:
            measure(part, written(part))


if __name__ == "__main__":
    main()
