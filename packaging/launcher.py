"""The bundle's first code: points numba at the shipped kernels, and starts the program."""

import os
import platform
import sys

REHEARSE_OPTION = "--rehearse"

# numpy needs x86-64-v2 too, so the kernels run wherever the rest does.
PROCESSOR = "x86-64-v2" if platform.machine().lower() in ("x86_64", "amd64") else "generic"
NUMBA_SETTINGS = {
    "NUMBA_CPU_NAME": PROCESSOR,
    "NUMBA_CPU_FEATURES": "",
    "NUMBA_CACHE_LOCATOR_CLASSES": "shipped_kernels.Locator",
}


def main() -> int:
    os.environ.update(NUMBA_SETTINGS)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # Windows gives a windowed program neither
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    if sys.argv[1:] == [REHEARSE_OPTION]:
        import rehearsal

        return rehearsal.main()
    from workbench import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
