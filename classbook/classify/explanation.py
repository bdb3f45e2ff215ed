"""What a model is and what it relies on, from its file alone: `classbook explain`."""

from pathlib import Path

from classbook.classify.explaining.columns import column_weights
from classbook.classify.explaining.rules import describe_rules
from classbook.classify.explaining.words import words_of_classes
from classbook.classify.kinds import encoder_facts
from classbook.classify.models import Model, open_model
from classbook.errors import suggesting


@suggesting
def explain(model: Model | str | Path, encoder: str | None = None) -> dict:
    """Return plain values: `columns`, strongest first, and any `words`, `rules` and `members`."""
    model = open_model(model, encoder)
    found = {
        "model": model.name,
        "label": model.schema.label,
        "classes": model.classes,
        "metric": model.metric,
        "thresholds": model.thresholds,
        "positive": model.positive,
        "target": model.target,
        "unlabelled": model.unlabelled,
        "encoder": encoder_facts(model.learner),
        "left_out": model.schema.left_out,
        "columns": [{"name": n, "weight": weight} for n, weight in column_weights(model).items()],
    }
    if model.typical.words:
        pairs = zip(model.classes, words_of_classes(model), strict=True)
        found["words"] = [{"class": label, "words": words} for label, words in pairs]
    if model.name == "tree":
        found["rules"] = describe_rules(model)
    if model.name == "best":
        search = model.learner.search
        members = [row for row in search.leaderboard_ if row["weight"]]
        found["members"] = sorted(members, key=lambda row: -row["weight"])
        found["expected_accuracy"] = search.expected_accuracy_
        found["expected_interval"] = search.expected_interval_
    return found
