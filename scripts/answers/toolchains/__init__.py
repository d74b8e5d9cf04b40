"""A real build for each toolchain. Every file in this folder has its builds in `ROWS`."""

import importlib
import pkgutil

from answers.toolchain import Toolchain


def all_rows() -> list[Toolchain]:
    return [row for module in pkgutil.iter_modules(__path__)
            for row in importlib.import_module(f"{__name__}.{module.name}").ROWS]
