"""Reads the custom syntax of builtin, func, arith.constant, tf_executor and tf_device ops."""

import re
from collections.abc import Callable

from partitioner.dialects import device, executor
from partitioner.formats.mlir.op_parser import VALUE_NAME, OpParser, Parameter, Syntax, Use
from partitioner.ir import NO_ATTRS, Attr, Attrs, Block, Function, Module, Operation, Type
from partitioner.ir.attributes import Dense, Scalar, Symbol, string_attr
from partitioner.ir.module import FUNC, MODULE, RETURN
from partitioner.ir.types import CONTROL, F32, I1, I32, I64, TOKEN, tensor_type

_COUNT = re.compile(r"[1-9][0-9]{0,8}\b")
_INTEGER = re.compile(r"-?[0-9]{1,18}\b")
_PREDICATE = tensor_type(I1, ())
_INDEX = tensor_type(I32, ())
_VISIBILITY = re.compile(r"(private|public|nested)\b")
_COST_OF_RESULT = 16
"""What a result that the text only counts takes of the parser's allowance."""


def _keyed_attrs(parser: OpParser) -> Attrs:
    return parser.dictionary() if parser.keyword("attributes") else NO_ATTRS


def _module(parser: OpParser, kind: str) -> Operation:
    name = parser.symbol_name() if parser.peek("@") else ""
    attrs = _keyed_attrs(parser)
    module = Module(attrs.without("sym_name"), name or attrs.string("sym_name"))
    module.regions = ()
    module.add_region(parser.region(kind))
    return module


def _function(parser: OpParser, kind: str) -> Operation:
    def parameter() -> Parameter:
        if parser.peek("%"):
            return parser.parameter()
        return Parameter("", parser.type(), parser.optional_dictionary())

    visibility = parser.match(_VISIBILITY)
    function = Function(parser.symbol_name(), visibility=visibility[0] if visibility else "")
    parameters = parser.enclosed("(", parameter)
    if parser.accept("->"):
        if parser.peek("("):
            results = parser.enclosed("(", lambda: (parser.type(), parser.optional_dictionary()))
        else:
            results = [(parser.type(), NO_ATTRS)]
        function.set_result_types([each[0] for each in results], [each[1] for each in results])
    function.attrs = _keyed_attrs(parser)
    if parser.peek("{") and not parser.peek("{-#"):
        function.regions = ()
        if function.add_region(parser.region(kind, parameters)).first is None:
            raise parser.fault("A function's body is empty.", "End it with `return`.")
    else:
        for each in parameters:
            function.body.add_argument(each.type, each.name[1:], each.attrs)
    return function


def _terminator(parser: OpParser, kind: str) -> Operation:
    attrs = parser.optional_dictionary()
    uses = parser.uses()
    if uses:
        parser.expect(":")
        parser.check_types(uses, parser.separated(parser.type))
    return parser.build(kind, uses, (), attrs or parser.optional_dictionary())


def _typed_call(parser: OpParser, kind: str, named: dict[str, Attr], first: list[Use]) -> Operation:
    uses = parser.enclosed("(", parser.use)
    attrs = parser.optional_dictionary().updated(named)
    parser.expect(":")
    inputs, results = parser.function_type()
    parser.check_types(uses, inputs)
    return parser.build(kind, first + uses, results, attrs)


def _call(parser: OpParser, kind: str) -> Operation:
    return _typed_call(parser, kind, {"callee": Symbol(parser.symbol_name())}, [])


def _call_indirect(parser: OpParser, kind: str) -> Operation:
    return _typed_call(parser, kind, {}, [parser.use()])


def _remote_run(parser: OpParser, kind: str) -> Operation:
    host = string_attr(parser.string())
    return _typed_call(parser, kind, {"host": host, "callee": Symbol(parser.symbol_name())}, [])


def _function_constant(parser: OpParser, kind: str) -> Operation:
    attrs = parser.optional_dictionary().updated({"value": Symbol(parser.symbol_name())})
    parser.expect(":")
    return parser.build(kind, (), [parser.type()], attrs)


def _constant(parser: OpParser, kind: str) -> Operation:
    attrs, value = parser.optional_dictionary(), parser.attribute()
    plain_types: dict[type, Type] = {bool: I1, int: I64, float: F32}
    # Any other constant ends with its type, which is the last one that was read.
    own = value.type if isinstance(value, Dense | Scalar) else plain_types.get(type(value))
    return parser.build(kind, (), [own or parser.last_type], attrs.updated({"value": value}))


def _transfer(parser: OpParser, kind: str) -> Operation:
    sends = kind == "tf_device.send"
    uses = [parser.use()] if sends else []
    key, host = string_attr(parser.string()), string_attr(parser.string())
    named = {"key": key, "dst_host" if sends else "src_host": host}
    attrs = parser.optional_dictionary().updated(named)
    parser.expect(":")
    types = [parser.type()]
    parser.check_types(uses, types if sends else [])
    return parser.build(kind, uses, [] if sends else types, attrs)


def _ended(parser: OpParser, block: Block, terminator: str) -> list[Type]:
    """The types that a region returns. An empty terminator may be left out."""
    if block.last is None or block.last.kind != terminator:
        block.insert(Operation(terminator, [], source_location=parser.start))
    return [each.type for each in block.terminator.operands if each.type is not CONTROL]


def _replicate(parser: OpParser, kind: str) -> Operation:
    def argument() -> tuple[list[Use], bool, Parameter]:
        is_packed = not parser.peek("[")
        uses = [parser.use()] if is_packed else parser.enclosed("[", parser.use)
        if not parser.keyword("as"):
            raise parser.expected("`as`")
        name = parser.require(VALUE_NAME, "an argument such as %arg0")[0]
        parser.expect(":")
        parameter = Parameter(name, parser.type())
        parser.check_types(uses, [parameter.type] * len(uses))
        return uses, is_packed, parameter

    arguments = parser.enclosed("(", argument) if parser.peek("(") else []
    arguments.sort(key=lambda each: each[1])
    attrs = parser.dictionary()
    n = attrs.integer("n")
    if n < 2 or any(len(uses) != n for uses, is_packed, _ in arguments if not is_packed):
        message = "A replicate needs an `n` of at least 2, and `n` values in each pair of brackets."
        raise parser.fault(message, "Give one value for each replica.", "replica-count")
    body = parser.region(kind, [parameter for _, _, parameter in arguments])
    returned = _ended(parser, body, device.RETURN)
    parser.spend(n * len(returned) * _COST_OF_RESULT)
    operands = [use for uses, _, _ in arguments for use in uses]
    return parser.build(kind, operands, [t for t in returned for _ in range(n)], attrs, [body])


def _graph(parser: OpParser, kind: str) -> Operation:
    body = parser.region(kind)
    types = _ended(parser, body, executor.FETCH)
    return parser.build(kind, (), types, parser.optional_dictionary(), [body])


def _island(parser: OpParser, kind: str) -> Operation:
    """An island with a region. The reader itself takes `island wraps`."""
    controls = parser.enclosed("(", parser.use) if parser.peek("(") else []
    body = parser.region(kind)
    types = [*_ended(parser, body, executor.YIELD), CONTROL]
    return parser.build(kind, controls, types, parser.optional_dictionary(), [body])


def _node(
    parser: OpParser,
    kind: str,
    uses: list[Use],
    short_form: Callable[[Type], tuple[list[Type], list[Type]]],
    named: Attrs = NO_ATTRS,
) -> Operation:
    """Reads `: type {attributes}`, where the type is a function type or the type of the data.

    For the latter, `short_form` gives the types of the operands and results before the controls.
    """
    parser.expect(":")
    if parser.peek("("):
        inputs, results = parser.function_type()
    else:
        inputs, results = short_form(parser.type())
        inputs += [CONTROL] * (len(uses) - len(inputs))
        results.append(CONTROL)
    parser.check_types(uses, inputs)
    return parser.build(kind, uses, results, parser.optional_dictionary().updated(named))


def _switch(parser: OpParser, kind: str) -> Operation:
    return _node(parser, kind, parser.uses(), lambda data: ([data, _PREDICATE], [data, data]))


def _switch_n(parser: OpParser, kind: str) -> Operation:
    uses = parser.uses()
    if not parser.keyword("of"):
        raise parser.expected("`of`")
    outputs = int(parser.require(_COUNT, "a number of outputs")[0])
    uses += parser.enclosed("(", parser.use) if parser.peek("(") else []
    parser.spend(outputs * _COST_OF_RESULT)
    named = NO_ATTRS.updated({"num_outs": outputs})
    return _node(parser, kind, uses, lambda data: ([data, _INDEX], [data] * outputs), named)


def _merge(parser: OpParser, kind: str) -> Operation:
    return _node(parser, kind, parser.uses(), lambda data: ([data, data], [data, _INDEX]))


def _passed_on(data: Type) -> tuple[list[Type], list[Type]]:
    return [data], [data]


def _enter(parser: OpParser, kind: str) -> Operation:
    uses = parser.uses()
    if not parser.keyword("frame"):
        raise parser.expected("`frame`")
    named: dict[str, Attr] = {"frame_name": string_attr(parser.string()), "parallel_iterations": 10}
    if parser.keyword("parallel_iterations"):
        named["parallel_iterations"] = int(parser.require(_INTEGER, "a number")[0])
    named["is_constant"] = parser.keyword("constant")
    return _node(parser, kind, uses, _passed_on, NO_ATTRS.updated(named))


def _forwarder(parser: OpParser, kind: str) -> Operation:
    return _node(parser, kind, parser.uses(), _passed_on)


def _source(parser: OpParser, kind: str) -> Operation:
    return _node(parser, kind, [], lambda data: ([], [data, TOKEN]))


def _sink(parser: OpParser, kind: str) -> Operation:
    token, uses = parser.enclosed("[", parser.use), parser.uses()
    parser.expect(":")
    parser.check_types(uses[:1], [parser.type()])
    return parser.build(kind, token + uses, (), parser.optional_dictionary())


def _control_trigger(parser: OpParser, kind: str) -> Operation:
    return parser.build(kind, parser.uses(), [CONTROL], parser.optional_dictionary())


SYNTAX: dict[str, Syntax] = {
    MODULE: _module,
    FUNC: _function,
    RETURN: _terminator,
    "func.call": _call,
    "func.call_indirect": _call_indirect,
    "func.constant": _function_constant,
    "arith.constant": _constant,
    device.REPLICATE: _replicate,
    device.RETURN: _terminator,
    "tf_device.send": _transfer,
    "tf_device.receive": _transfer,
    "tf_device.remote_run": _remote_run,
    executor.GRAPH: _graph,
    executor.FETCH: _terminator,
    executor.ISLAND: _island,
    executor.YIELD: _terminator,
    executor.SWITCH: _switch,
    executor.SWITCH_N: _switch_n,
    executor.MERGE: _merge,
    executor.ENTER: _enter,
    executor.EXIT: _forwarder,
    executor.LOOP_COND: _forwarder,
    executor.SOURCE: _source,
    executor.SINK: _sink,
    executor.CONTROL_TRIGGER: _control_trigger,
}

SHORT_NAMES = {
    "module": MODULE,
    "return": RETURN,
    "call": "func.call",
    "call_indirect": "func.call_indirect",
    "constant": "func.constant",
}
