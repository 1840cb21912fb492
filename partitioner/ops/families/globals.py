"""The loads and stores that a SavedModel's global tensors are lowered to."""

from partitioner.ops.record import Effect, define

define("ml_program.global_load ml_program.global_store", effect=Effect.SIDE_EFFECT)
