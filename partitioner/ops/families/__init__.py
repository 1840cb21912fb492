"""The ops' definitions, a file for each family. Importing this package defines them all."""

import importlib
import pkgutil

for _family in pkgutil.iter_modules(__path__, f"{__name__}."):
    importlib.import_module(_family.name)
