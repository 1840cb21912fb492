"""Large libraries, which load when they are first used. Most cold starts need none."""

import importlib.util
import sys
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["ml_dtypes", "np", "nx"]


def _lazy_import(name: str) -> ModuleType:
    if name not in sys.modules:
        spec = importlib.util.find_spec(name)
        assert spec is not None and spec.loader is not None
        spec.loader = importlib.util.LazyLoader(spec.loader)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


if TYPE_CHECKING:
    import ml_dtypes
    import networkx as nx
    import numpy as np
else:
    np, nx = _lazy_import("numpy"), _lazy_import("networkx")
    ml_dtypes = _lazy_import("ml_dtypes")
