from partitioner.passes.manager import PassManager

PassManager.verify_each = True
