"""Where dbt keeps a project's artifacts, and which target it would use."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dbt_fallout.artifacts.loose import as_dict, as_text
from dbt_fallout.artifacts.text import decode
from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.domain.options import Options, dbt_variable

Render = Callable[[str], str | None]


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


def profiles_file(project_dir: Path) -> Path | None:
    given = dbt_variable("PROFILES_DIR")
    folders = [given] if given else [str(project_dir), os.path.expanduser("~/.dbt")]
    paths = (Path(folder) / "profiles.yml" for folder in folders)
    return next((path for path in paths if os.path.isfile(path)), None)


def default_target(path: Path, profile: str) -> str:
    """The `target:` of a profile, as written. Nothing else is taken from the file."""
    return as_text(as_dict(_read(path, profile).get(profile)).get("target")) or ""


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
