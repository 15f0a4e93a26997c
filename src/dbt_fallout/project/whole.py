"""Answers about a whole project, kept until anything that they could depend on changes."""

import datetime
import os
from collections.abc import Callable
from typing import TypeVar

from dbt_fallout.domain.project import Project
from dbt_fallout.project.cache import digest
from dbt_fallout.project.revision import Revision

T = TypeVar("T")


def remembered(project: Project, kind: str, value_type: type[T], work: Callable[[], T]) -> T:
    """Only the latest answer of each kind is kept, since each is as large as the project."""
    if not isinstance(project, Revision) or not project.follows_from_files:
        return work()
    cache, fingerprint = project.shared.cache, _fingerprint(project)
    if cache.get("whole fingerprint", kind, str) == fingerprint:
        pair = cache.get("whole", kind, tuple[str, value_type])  # type: ignore[valid-type]
        if pair is not None and pair[0] == fingerprint:
            return pair[1]
    value = work()
    cache.put("whole", kind, (fingerprint, value))
    cache.put("whole fingerprint", kind, fingerprint)
    return value


def _fingerprint(project: Revision) -> str:
    directory, packages = project.directory, project.directory.packages
    files = [(package.prefix, dict(package.tree.files())) for package in packages.with_files]
    stamps = (directory.manifest.stamp, project.catalog.stamp, datetime.date.today().year)
    environment = sorted(os.environ.items()) if _reads_environment(project) else None
    return digest(packages.settings, files, stamps, environment)


def _reads_environment(project: Revision) -> bool:
    """A variable's name may be computed, so any use of `env_var` makes them all count."""
    usage, packages = project.directory.usage, project.directory.packages
    used = usage.leading_to(["env_var"])
    return bool(usage.users(used)) or any(
        "env_var" in str(package.project) or any(package.entries(word) for word in used)
        for package in packages.with_files
    )
