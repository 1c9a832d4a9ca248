# PyInstaller's recipe, run by build.py. The Windows and macOS branches are untried.
import os
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parent
sys.path.insert(0, str(HERE))

import contents
import licences

ICON, NOTICES = str(ROOT / "build" / "icon.png"), ROOT / "build" / "licences"
sources = [path.relative_to(ROOT) for path in (ROOT / "workbench").rglob("*.py") if path.stem != "__main__"]

found = Analysis(
    [str(HERE / "launcher.py")],
    pathex=[str(ROOT), str(HERE)],
    hiddenimports=[
        "shipped_kernels",
        *(".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in sources),
        # Imported by name, or from compiled code.
        *(name for each in ("sqlglot", "pyreadstat", "clevercsv") for name in collect_submodules(each)),
    ],
    datas=[
        (str(ROOT / "resources"), "workbench_resources"),
        (str(ROOT / "workbench" / "export" / "templates"), "workbench/export/templates"),
        (os.environ["BUNDLE_KERNELS"], "kernels"),
    ],
    excludes=contents.EXCLUDED_MODULES,
)


def kept(entries):
    return [entry for entry in entries if contents.is_wanted(entry[0])]


binaries, datas = kept(found.binaries), kept(found.datas)
if sys.platform == "linux":
    binaries = [each for each in binaries if each[2] != "BINARY" or not contents.is_left_to_linux(*each[:2])]
# Only the version: the rest of the installation's record names the builder's folders.
record, place = copy_metadata("tree-workbench")[0]
datas = [each for each in datas if not each[0].startswith(place)]

own = [ROOT / "workbench", ROOT / "resources", HERE, Path(os.environ["BUNDLE_KERNELS"]), Path(workpath)]
components = licences.audit(
    source
    for _name, source, kind in (*found.scripts, *found.pure, *binaries, *datas)
    if kind != "SYMLINK" and source != "-" and not any(map(Path(source).is_relative_to, own))
)
licences.write_notices(components, NOTICES)
datas.append((f"{place}/METADATA", f"{record}/METADATA", "DATA"))

archive = PYZ(found.pure)


def program(name, console):
    icon = None if sys.platform == "linux" else ICON
    # On macOS a double-clicked file arrives as an event, which the emulation turns into an argument.
    options = {"name": name, "console": console, "icon": icon, "argv_emulation": not console}
    return EXE(archive, found.scripts, exclude_binaries=True, upx=False, **options)


# Windows and macOS tell a program with a window from a command.
programs = [program("workbench", console=True)]
if sys.platform != "linux":
    programs.append(program("Tree Workbench", console=False))
folder = COLLECT(*programs, binaries, datas, name="tree-workbench", upx=False)
shutil.copytree(NOTICES, Path(folder.name, "licences"))

if sys.platform == "linux":
    shutil.copytree(HERE / "linux", Path(folder.name, "desktop"))
    shutil.copy(ROOT / "resources" / "icons" / "workbench.svg", Path(folder.name, "desktop", "tree-workbench.svg"))
elif sys.platform == "darwin":
    notices = [(str(path.relative_to(NOTICES.parent)), str(path), "DATA") for path in NOTICES.rglob("*")]
    BUNDLE(
        folder,
        [each for each in notices if Path(each[1]).is_file()],
        name="Tree Workbench.app",
        icon=ICON,
        bundle_identifier="tree-workbench",
        version=version("tree-workbench"),
        info_plist={
            "CFBundleExecutable": "Tree Workbench",
            "LSBackgroundOnly": False,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": f"Tree Workbench {kind}", "CFBundleTypeExtensions": [kind], "CFBundleTypeRole": "Editor"}
                for kind in ("stream", "model")
            ],
        },
    )
