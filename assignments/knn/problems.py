from checking import problem


@problem("Votes", points=2, choices={"colour": ["red", "blue"]})
def votes(rng):
    """Return a question on the neighbours' votes, its answers, and its worked solution."""
    k = int(rng.choice([7, 9, 11, 13]))
    red = int(rng.integers(1, k))
    question = (
        f"{red} of the {k} nearest rows are red, and the others are blue. "
        "What is the estimate of P(red), and which colour is predicted?"
    )
    answers = {"p_red": red / k, "colour": "red" if 2 * red > k else "blue"}
    return question, answers, f"The share of the votes is {red}/{k}, and the majority wins."
