"""The part of hw1's written problems that has a number for an answer."""

from numpy.random import Generator

from checking import problem


@problem("The prosecutor's fallacy", points=3)
def blood_type(rng: Generator) -> tuple[str, dict, str]:
    """Return a question on Bayes' rule, its answers, and its worked solution."""
    others = 100 * rng.integers(3, 200).item()
    per_mille = rng.integers(4, 40).item()
    matches = others * per_mille / 1000
    question = (
        f"Blood left by the culprit is of a type that {per_mille / 10:g}% of people have, and the "
        f"defendant has it. Before the blood was typed, the defendant and {others} other people "
        "were all equally likely to be the culprit.\n\n"
        "How many of the others do you expect to have that type? And what is the probability that "
        "the defendant is guilty, given the match?\n\n"
        "Problem 1 of the write-up asks for the reasoning behind this. Do both."
    )
    solution = (
        f"{others} x {per_mille / 1000:g} = {matches:g} of the others are expected to match. The "
        f"culprit matches for certain, so Bayes' rule gives 1 / (1 + {matches:g}). That is not "
        f"{100 - per_mille / 10:g}%: the prosecutor leaves out the prior."
    )
    return question, {"expected_matches": matches, "p_guilty": 1 / (1 + matches)}, solution
