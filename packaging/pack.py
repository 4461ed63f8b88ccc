"""Packs a built binary as npm packages and as a wheel. Needs npm, and the Python package `wheel`."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
CRATE = tomllib.loads((REPOSITORY / "Cargo.toml").read_text(encoding="utf-8"))["package"]

# The keys are Node's names for the platforms. Each tag says what the release workflow builds on.
WHEEL_TAGS = {
    "linux-x64": "manylinux_2_28_x86_64",
    "linux-arm64": "manylinux_2_28_aarch64",
    "darwin-x64": "macosx_11_0_x86_64",
    "darwin-arm64": "macosx_11_0_arm64",
    "win32-x64": "win_amd64",
}


def copy_binary(binary: Path, platform: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    copy = folder / ("skillcar.exe" if platform.startswith("win32") else "skillcar")
    shutil.copyfile(binary, copy)
    copy.chmod(0o755)


def npm_pack(folder: Path, manifest: dict[str, object], out: Path) -> None:
    common = {key: CRATE[key] for key in ("version", "description", "license")}
    (folder / "package.json").write_text(json.dumps({**common, **manifest}, indent=2), encoding="utf-8")
    shutil.copy(REPOSITORY / "LICENSE", folder)
    npm = shutil.which("npm") or sys.exit("npm is not on PATH")
    subprocess.run([npm, "pack", "--silent", "--pack-destination", out], cwd=folder, check=True)


def pack_npm_launcher(folder: Path, out: Path) -> None:
    """Makes `skillcar`, which is the same on every platform."""
    shutil.copytree(REPOSITORY / "packaging/npm", folder)
    shutil.copy(REPOSITORY / "README.md", folder)
    manifest = {
        "name": "skillcar",
        "keywords": CRATE["keywords"],
        "type": "commonjs",
        "bin": {"skillcar": "cli.js"},
        "engines": {"node": ">=20"},
        "optionalDependencies": {f"skillcar-{platform}": CRATE["version"] for platform in WHEEL_TAGS},
    }
    npm_pack(folder, manifest, out)


def pack_npm_binary(folder: Path, binary: Path, platform: str, out: Path) -> None:
    """Makes the package that npm installs only on `platform`."""
    copy_binary(binary, platform, folder)
    system, processor = platform.split("-")
    # Yarn would otherwise keep the binary in a zip file, where it cannot run.
    manifest: dict[str, object] = {
        "name": f"skillcar-{platform}",
        "os": [system],
        "cpu": [processor],
        "preferUnplugged": True,
    }
    if system == "linux":
        manifest["libc"] = ["glibc"]
    npm_pack(folder, manifest, out)


def pack_wheel(folder: Path, binary: Path, platform: str, out: Path) -> None:
    """Makes a wheel with no Python in it. An installer puts its one script on PATH."""
    name = f"skillcar-{CRATE['version']}"
    copy_binary(binary, platform, folder / f"{name}.data/scripts")
    information = folder / f"{name}.dist-info"
    (information / "licenses").mkdir(parents=True)
    shutil.copy(REPOSITORY / "LICENSE", information / "licenses")
    metadata = {
        "Metadata-Version": "2.4",
        "Name": "skillcar",
        "Version": CRATE["version"],
        "Summary": CRATE["description"],
        "License-Expression": CRATE["license"],
        "License-File": "LICENSE",
        "Description-Content-Type": "text/markdown",
    }
    readme = (REPOSITORY / "README.md").read_text(encoding="utf-8")
    (information / "METADATA").write_text(f"{headers(metadata)}\n{readme}", encoding="utf-8")
    wheel = {"Wheel-Version": "1.0", "Root-Is-Purelib": "false", "Tag": f"py3-none-{WHEEL_TAGS[platform]}"}
    (information / "WHEEL").write_text(headers(wheel), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "wheel", "pack", "--dest-dir", out, folder], check=True)


def headers(fields: dict[str, str]) -> str:
    return "".join(f"{key}: {value}\n" for key, value in fields.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platform", choices=WHEEL_TAGS)
    parser.add_argument("binary", type=Path, help="skillcar, built for that platform")
    parser.add_argument("out", type=Path, help="the folder for the packages")
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is not a file; build it with `cargo build --release`")
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        pack_npm_launcher(Path(scratch, "launcher"), out)
        pack_npm_binary(Path(scratch, "binary"), arguments.binary, arguments.platform, out)
        pack_wheel(Path(scratch, "wheel"), arguments.binary, arguments.platform, out)


if __name__ == "__main__":
    main()
