"""Opening the model files of earlier releases. `migrate` is the only way in.

Each migration is imported when a file needs it, so that today's files load as quickly as ever.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from classbook.classify.learners import Learner
from classbook.classify.model_file import StoredModel

# These keys joined the manifest with format 4. A file without them had no such option.
FORMAT_4_DEFAULTS = {
    "positive": None,
    "target": None,
    "unlabelled": None,
    "units": None,
    "power": 1.0,
}

# Each model has a key that only its current state holds. A model of format 1 or 2 lacks it, even
# after it has been saved again in a later format.
KEY_OF_TODAYS_STATE = {"best": "bias", "boost": "bias", "bayes": "tallies"}


def migrate(stored: StoredModel, path: str | Path) -> tuple[StoredModel, Learner | None]:
    """Return the contents of the file at `path` in today's format.

    If no learner of today can take the state, a retired one that can is returned too.
    """
    if stored.facts["format"] == 1:
        from classbook.classify.migrations.format1 import to_format_2

        stored = to_format_2(stored, path)
    facts: dict[str, Any] = FORMAT_4_DEFAULTS | stored.facts
    if facts["format"] < 4:
        from classbook.classify.migrations.schemas import upgrade_schema

        facts |= upgrade_schema(facts["schema"], facts["typical"])
    if facts["format"] < 5:
        from classbook.classify.migrations.format4_state import upgrade_state
        from classbook.classify.migrations.results import upgrade_results
        from classbook.classify.migrations.schemas import with_any_dollars

        facts["schema"] = with_any_dollars(facts["schema"])
        facts |= upgrade_results(facts["typical"], stored.state)
        facts["kinds"] = facts["schema"]["kinds"]
        stored = replace(stored, state=upgrade_state(facts["model"], stored.state))
    stored = replace(stored, facts=facts)

    key = KEY_OF_TODAYS_STATE.get(facts["model"])
    if key is None or key in stored.state:
        return stored, None
    from classbook.classify.migrations.learners import retired_learner

    return stored, retired_learner(facts["model"], facts["schema"]["kinds"], stored.state)
