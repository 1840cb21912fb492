import gc

from partitioner.passes.manager import PassManager

PassManager.verify_each = True


def pytest_collection_finish():
    """The tests make many small graphs, and each collection would scan all of pytest's objects."""
    gc.freeze()
    gc.set_threshold(50_000)
