"""Print each of the product's dependencies, pinned to the lowest version that it states."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["dask"] + extras["encoder"]:
    print(requirement.replace(">=", "=="))
