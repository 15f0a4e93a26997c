"""Where dbt keeps a project's artifacts, and which target it would use."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dbt_fallout.artifacts.loose import as_dict, as_text
from dbt_fallout.artifacts.text import decode
from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.domain.options import Options

Render = Callable[[str], str | None]


def dbt_variable(name: str) -> str | None:
    """One of dbt's environment variables, under its new prefix or its old one."""
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}") or None


def target_dir(options: Options, project_dir: Path | None, render: Render | None = None) -> Path:
    """The flag is relative to the working directory; dbt's own settings, to the project."""
    if options.target_dir:
        given = Path(options.target_dir)
        in_project = project_dir / given if project_dir else given
        return (in_project if not given.exists() and in_project.exists() else given).absolute()
    if project_dir is None and options.manifest:
        return Path(options.manifest).absolute().parent
    configured = dbt_variable("TARGET_PATH")
    if not configured and project_dir:
        written = _read(project_dir / "dbt_project.yml", "target-path").get("target-path")
        configured = _rendered(written, render)
    return ((project_dir or Path()) / (configured or "target")).absolute()


def target_name(project_dir: Path | None, profile: str | None, render: Render) -> str | None:
    """The name of the target that dbt would pick. Nothing else is taken from the profile."""
    if chosen := dbt_variable("TARGET"):
        return chosen
    profile = dbt_variable("PROFILE") or _rendered(profile, render)
    if not profile or not project_dir:
        return None
    given = dbt_variable("PROFILES_DIR")
    for folder in [given] if given else [str(project_dir), os.path.expanduser("~/.dbt")]:
        path = Path(folder) / "profiles.yml"
        if os.path.isfile(path):
            return _rendered(as_dict(_read(path, profile).get(profile)).get("target"), render)
    return None


def _rendered(value: object, render: Render | None) -> str | None:
    text = as_text(value)
    if text and "{" in text:
        return render(text) if render else None
    return text


def _read(path: Path, needle: str) -> dict[str, Any]:
    """A YAML file's mapping; not worth parsing unless it holds `needle`."""
    from dbt_fallout.artifacts import yaml_files

    try:
        text = decode(path.read_bytes())
        return as_dict(yaml_files.load(text, path.name)) if needle in text else {}
    except (OSError, FalloutError):
        return {}
