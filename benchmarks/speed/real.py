"""A private copy of a real project, and edits to make in it."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from benchmarks.git import git
from benchmarks.projects.blueprint import Edit, reachable
from benchmarks.speed.measure import BenchmarkError

SELECT_ITEM = re.compile(r"^[ \t]*,?[ \t]*(([\w.]+(?:\(.*\))?) as \w+),?[ \t]*$", re.MULTILINE)
STAGING = re.compile(r"stg_|stag(e|ing)")


def copy_project(project: Path, folder: Path) -> Path:
    """Copies the whole repository, as it is on disk, and commits it in a new one."""
    project = project.resolve()
    if not (project / "target" / "manifest.json").is_file():
        raise BenchmarkError(f"{project} has no target/manifest.json; run `dbt compile` there")
    try:
        root = Path(git(project, "rev-parse", "--show-toplevel").strip()).resolve()
    except subprocess.CalledProcessError:
        root = project
    shutil.copytree(root, folder, symlinks=True, ignore=shutil.ignore_patterns(".git", "*.duckdb"))
    copy = folder / project.relative_to(root)
    for link in filter(Path.is_symlink, copy.glob("dbt_packages/*")):
        # A local package in the same repository must be read, and edited, in the copy.
        package = (project / link.relative_to(copy)).resolve()
        link.unlink()
        inside = package.is_relative_to(root)
        link.symlink_to(folder / package.relative_to(root) if inside else package)
    git(folder, "init", "--quiet")
    (folder / ".git" / "info").mkdir(exist_ok=True)
    (folder / ".git" / "info" / "exclude").write_text("target/\ndbt_packages/\n", encoding="utf-8")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=Copy the project")
    return copy


def choose_edits(project: Path, repository: Path) -> dict[str, Edit]:
    """A column of the median staging model, and a LIMIT on the model with most descendants."""
    manifest = json.loads((project / "target" / "manifest.json").read_bytes())
    models = {key for key, node in manifest["nodes"].items() if node["resource_type"] == "model"}
    children = {key: models.intersection(manifest["child_map"][key]) for key in models}
    ranked = []
    for key in sorted(models, key=lambda key: (len(reachable(children, [key])), key)):
        node = manifest["nodes"][key]
        path = node["original_file_path"]
        if node["package_name"] != manifest["metadata"]["project_name"]:
            path = f"dbt_packages/{node['package_name']}/{path}"
        ours = (project / path).resolve().is_relative_to(repository.resolve())
        if ours and children[key] and node["language"] == "sql" and node.get("compiled_code"):
            readers = [manifest["nodes"][child].get("compiled_code", "") for child in children[key]]
            ranked.append((path, node, readers))
    columns = [edit for candidate in ranked if (edit := _column_edit(*candidate))]
    columns = [edit for edit in columns if STAGING.search(edit.path)] or columns
    if not columns:
        raise BenchmarkError("no compiled model has a column to edit; run `dbt compile`")
    return {"column": columns[len(columns) // 2], "worst": Edit(ranked[-1][0], "", "\nlimit {n}")}


def _column_edit(path: str, node: dict, readers: list[str]) -> Edit | None:
    """To the column that its readers mention most: one that nothing reads would flatter us."""

    def mentions(item: str) -> int:
        return sum(len(re.findall(rf"\b{item.split()[-1]}\b", sql)) for sql in readers)

    items = SELECT_ITEM.findall(node["raw_code"])
    for item, value in sorted(items, key=lambda found: -mentions(found[0])):
        if (
            mentions(item)
            and node["raw_code"].count(item) == node["compiled_code"].count(item) == 1
        ):
            return Edit(path, item, item.replace(value, f"nullif({value}, {{n}})", 1))
    return None
