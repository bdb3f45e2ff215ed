"""From verdicts and markers' entries to marks."""
