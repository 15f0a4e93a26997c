"""Generate a dbt project in a git repository, with its manifest and catalog."""

import argparse
from pathlib import Path

from benchmarks.projects.blueprint import reachable
from benchmarks.projects.repository import write_repository
from benchmarks.projects.stress import SHAPES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.generate", description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write it; must be new or empty")
    parser.add_argument("--shape", choices=SHAPES, default="layered")
    sizes = "; ".join(f"{name}: {size} {unit}" for name, (_, size, unit) in SHAPES.items())
    parser.add_argument("--size", "--models", type=int, help=f"by default, {sizes}")
    args = parser.parse_args()
    if args.folder.exists() and (args.folder.is_file() or any(args.folder.iterdir())):
        parser.error(f"{args.folder} is not an empty folder")
    if args.size is not None and args.size < 2:
        parser.error("--size must be at least 2")

    make, usual, _ = SHAPES[args.shape]
    project = make(args.size or usual)
    write_repository(project, args.folder)
    megabytes = (args.folder / "target" / "manifest.json").stat().st_size / 1e6
    print(f"{args.folder}: {len(project.models)} models, manifest of {megabytes:.1f} MB")
    children = project.children()
    for name, edit in project.edits.items():
        call = f"{{{{ {Path(edit.path).stem}("
        edited = [m.name for m in project.models if m.path == edit.path or call in m.sql]
        below = len(reachable(children, edited))
        print(f"{name} edit: {edit.path} ({len(edited)} edited, {below} models downstream)")


if __name__ == "__main__":
    main()
