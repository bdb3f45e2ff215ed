"""What a model is and what it relies on, from its file alone: `classbook explain`."""

from pathlib import Path

from classbook.classify.column_weights import column_weights
from classbook.classify.explanations.words import words_of_classes
from classbook.classify.learners import encoder_facts
from classbook.classify.model import Model, open_model
from classbook.classify.results import Explanation
from classbook.errors import suggests_keywords


@suggests_keywords
def explain(model: Model | str | Path, encoder: str | None = None) -> Explanation:
    """Return plain values: `columns`, strongest first, and any `words`, `rules` and `members`."""
    model = open_model(model, encoder)
    found = model_facts(model)
    found["columns"] = [{"name": n, "weight": w} for n, w in column_weights(model).items()]
    if model.typical.words:
        pairs = zip(model.classes, words_of_classes(model), strict=True)
        found["words"] = [{"class": label, "words": words} for label, words in pairs]
    if model.name == "tree":
        from classbook.classify.explanations.rules import describe_rules  # It imports Numba.

        found["rules"] = describe_rules(model)
    if model.name == "best":
        members = [row for row in model.leaderboard if row["weight"]]
        found["members"] = sorted(members, key=lambda row: -row["weight"])
    return found


def model_facts(model: Model) -> Explanation:
    """Return the part of an explanation that the model holds ready."""
    facts: Explanation = {
        "model": model.name,
        "label": model.schema.label,
        "classes": model.classes,
        "metric": model.metric,
        "thresholds": model.thresholds,
        "positive": model.positive,
        "target": model.target,
        "unlabelled": model.unlabelled,
        "encoder": encoder_facts(model.predictor.learner),
        "left_out": model.schema.left_out,
        "findings": [finding.to_json() for finding in model.findings],
        "estimates": model.estimates,
        "holds_rows": model.holds_rows,
    }
    if model.estimates:
        lead = model.estimates[0]
        facts["expected_accuracy"] = lead["accuracy"]
        facts["expected_interval"] = tuple(lead["intervals"]["accuracy"] or ())
    return facts
