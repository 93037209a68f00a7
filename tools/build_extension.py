"""Builds the extension's zip, with its wheels, and has Blender's own validator check it."""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

ROOT = Path(__file__).parents[1]
WHEEL_CACHE = ROOT / ".cache" / "wheels"


def locked_wheel(name: str) -> Path:
    """The wheel exactly as uv.lock records it."""
    packages = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
    locked = {wheel["url"].rpartition("/")[2]: wheel for package in packages for wheel in package.get("wheels", ())}
    if name not in locked:
        sys.exit(f"{name} is not in uv.lock. Update `wheels` in blender_manifest.toml")
    path = WHEEL_CACHE / name
    if not path.exists():
        with urlopen(locked[name]["url"], timeout=120) as response:
            content = response.read()
        if f"sha256:{hashlib.sha256(content).hexdigest()}" != locked[name]["hash"]:
            sys.exit(f"{name} does not match its hash in uv.lock")
        WHEEL_CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return path


def blender_extension_tool(*arguments: str | Path) -> None:
    spec = find_spec("bpy")
    if spec is None or spec.origin is None:
        sys.exit("bpy is not installed. Run this with `uv run`")
    tool = next(Path(spec.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    subprocess.run([sys.executable, tool, *arguments], check=True)


def build(folder: Path) -> Path:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    archive = folder / f"{manifest['id']}-{manifest['version']}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        # Blender wants the package's own files beside the manifest.
        stage = Path(scratch) / "stage"
        shutil.copytree(ROOT / "facecap_addon", stage, ignore=shutil.ignore_patterns("__pycache__"))
        files = [ROOT / "blender_manifest.toml", ROOT / "LICENSE", *ROOT.glob("sample_rigs/*.blend")]
        extras = {str(file.relative_to(ROOT)): file for file in files}
        extras |= {wheel: locked_wheel(Path(wheel).name) for wheel in manifest["wheels"]}
        for name, source in extras.items():
            (stage / name).parent.mkdir(exist_ok=True)
            shutil.copy(source, stage / name)
        blender_extension_tool("build", "--source-dir", stage, "--output-filepath", archive)
    blender_extension_tool("validate", archive)
    return archive


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR")
    print(build(parser.parse_args().output))
