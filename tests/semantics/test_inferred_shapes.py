"""No run of a random program contradicts a shape that was inferred for it."""

import contextlib
import itertools

import pytest

from partitioner.inference.solver import infer_shapes
from partitioner.ir.types import shapes_agree, tensor_type
from tests.semantics import unroll
from tests.semantics.control_programs import ControlProgram, LoopedProgram
from tests.semantics.interpreter import TooManyStates, outcomes
from tests.semantics.programs import Program
from tests.support import load


def values_of(module):
    return [result for op in module.body.walk() for result in op.results]


def inferred_for(module, source):
    """The shape and elements of each value, from a copy whose results declare no shapes."""
    copy = load(source)
    for value in values_of(copy):
        if value.type.is_tensor and not (value.type.is_resource or value.type.is_ref):
            value.type = tensor_type(value.type.element)
    elements = infer_shapes(copy).elements
    facts = [(each.type.shape, elements.get(each)) for each in values_of(copy)]
    return dict(zip(values_of(module), facts, strict=True))


@pytest.mark.parametrize("kind", [Program, ControlProgram, LoopedProgram])
@pytest.mark.parametrize("form", ["graph", "regions"])
def test_no_inferred_shape_is_wrong(kind, form, monkeypatch):
    inferred, bound, compared = {}, {}, []
    bind = unroll.Unrolled._bind

    def recording(self, value, lane, meaning):
        if value in inferred and not value.type.is_resource:
            bound.setdefault(meaning, []).append(value)
        bind(self, value, lane, meaning)

    def checking(evaluate):
        def value(self, *arguments):
            shape, numbers = found = evaluate(self, *arguments)
            for each in bound.get(self, ()):
                sizes, elements = inferred[each]
                assert shapes_agree(sizes, shape), (seed, each.label, sizes, shape)
                pairs = zip(elements or (), numbers, strict=False)
                assert all(ours in (None, real) for ours, real in pairs), (seed, each.label)
                compared.append(sizes is not None)
            return found

        return value

    monkeypatch.setattr(unroll.Unrolled, "_bind", recording)
    for each in (unroll.Term, unroll.Given):
        monkeypatch.setattr(each, "value", checking(each.value))
    for seed in range(40):
        source = kind(seed, form).json
        module = load(source)
        inferred.update(inferred_for(module, source))
        with contextlib.suppress(TooManyStates):
            list(itertools.islice(outcomes(module), 3))
    assert sum(compared) > max(len(compared) / 2, 100)
