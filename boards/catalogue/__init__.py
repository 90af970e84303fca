"""A file for each board, named as `--board` names it, that defines `BOARD`."""

import pkgutil

NAMES = [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]
