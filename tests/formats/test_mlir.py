import pytest

from partitioner.formats.mlir.writer import write_mlir
from tests.support import answer, load, refusal


def holding(attribute="unit", location="unknown"):
    return f'func.func @f() {{\n"tf.X"() {{a = {attribute}}} : () -> () loc({location})\nreturn\n}}'


def through_json(source):
    return write_mlir(load(answer(source, "none")))


@pytest.mark.parametrize(
    "attribute",
    [
        r'"\00\0A\22\FF"',
        "-0.0 : f32",
        "0x7FC00001 : f32",
        "1.0e400 : f80",
        "-9223372036854775808 : i64",
        "18446744073709551615 : ui64",
        "dense<[-0.0, 0xFF800000, 1.]> : tensor<3xf32>",
        "dense<[9223372036854775807, -1]> : tensor<2xi64>",
        "dense<[255, -128]> : tensor<2xi8>",
        "dense<> : tensor<0x2xi32>",
        "dense<1> : tensor<0xi32>",
        'dense<"0x0100000002000000"> : tensor<2xi32>',
        'dense<"0x05"> : tensor<3xi1>',
        r'dense<["a", "\FF,]"]> : tensor<2x!tf_type.string>',
        "dense<[(1.0, 2.0), (0.0,-0.0)]> : tensor<2xcomplex<f32>>",
        "sparse<[[0]], [1.0]> : tensor<4xf32>",
        "array<i1: true>",
        "#tf_type.func<@a::@b, {}>",
        '#other.thing<a -> "b>">',
        "tensor<2x!quant.uniform<i8:f32, 0.5:1>>",
    ],
)
def test_attribute_survives_json(attribute):
    assert f"{{a = {attribute}}}" in through_json(holding(attribute))


@pytest.mark.parametrize(
    ("attribute", "problem"),
    [
        ("dense<[1, 2]> : tensor<3xi32>", "another shape"),
        ("dense<[1, 2> : tensor<2xi32>", "another shape"),
        ("dense<[[1], [2, 3, 4]]> : tensor<2x2xi32>", "another shape"),
        ("dense<[1]> : tensor<999999999999x999999999999xi32>", "another shape"),
        ('dense<["a"]> : tensor<2x!tf_type.string>', "another shape"),
        ("dense<[1]> : tensor<0xi32>", "has elements"),
        ("dense<> : tensor<2xi32>", "no elements"),
        ("dense<[1 2]> : tensor<1xi32>", "no value of i32"),
        ("dense<1> : tensor<2xf32>", "no value of f32"),
        ("dense<1.5> : tensor<2xi32>", "no value of i32"),
        ("dense<0x7FC0000000> : tensor<f32>", "no value of f32"),
        ("dense<1> : tensor<2x!tf_type.string>", "no value of"),
        ("dense<256> : tensor<2xi8>", "out of the range"),
        ("dense<-1> : tensor<2xui64>", "out of the range"),
        ('dense<"0x010000"> : tensor<2xi32>', "number of bytes"),
        ('dense<"0x0100000G"> : tensor<2xi32>', "not hexadecimal"),
        ("dense<1> : i32", "has the type"),
        ("array<i32: x>", "no value of i32"),
        ("0x7FC000000 : f32", "not a value"),
        ("1.0 : !tf_type.f32ref", "not a value"),
        ("!tf_type.resource<f32>", "no tensor"),
    ],
)
def test_bad_attribute_is_refused_at_its_line(attribute, problem):
    diagnostic = refusal(holding(attribute), "none")
    assert problem in diagnostic.message
    assert diagnostic.place.line == 2


@pytest.mark.parametrize(
    ("location", "name"),
    [
        ('fused["X:", "scope/x@f"]', "scope/x"),
        ('callsite("x"("a.py":1:2) at fused<"m">["b.py":3:4 to 5:6, unknown])', "x"),
        ('"a.py":1:2', ""),
    ],
)
def test_location_survives_json_and_names_the_op(location, name):
    source = holding(location="#late") + f"\n#late = loc({location})"
    assert f"loc({location})" in through_json(source)
    assert load(source).functions[0].body.first.origin == name


@pytest.mark.parametrize("location", ["nonsense", '"a" "b"', r'"\q"', 'callsite("a")', "fused[,]"])
def test_bad_location_is_refused(location):
    assert refusal(holding(location=location), "none").code == "syntax"


def test_other_custom_syntax_gets_the_way_out():
    diagnostic = refusal("func.func @f(%a: f32) {\n%0 = stablehlo.abs %a : f32\nreturn }", "none")
    assert (diagnostic.code, diagnostic.place.line) == ("unsupported-syntax", 2)
    assert "generic" in diagnostic.fix


def aliases(count, body):
    lines = [f"#a{n + 1} = {body.replace('#', f'#a{n}')}" for n in range(count)]
    return "\n".join(["#a0 = 1", *lines, holding(f"#a{count}")])


def nested(regions, lists):
    inner = f'"tf.X"() {{a = {"[" * lists}{"]" * lists}}} : () -> ()'
    return '"tf.X"() ({' * regions + inner + "}) : () -> ()" * regions


@pytest.mark.parametrize(
    "source",
    [
        nested(5000, 1),
        nested(1, 5000),
        aliases(5000, "[#]"),
        aliases(9, f'["{"x" * 10_000}", #, #, #, #, #, #, #, #]'),
        "func.func @f(%a: f32) { tf_device.replicate {n = 999999999} { tf_device.return %a : f32 }",
    ],
    ids=["regions", "lists", "deep aliases", "wide aliases", "results"],
)
def test_depth_and_expansion_are_bounded(source):
    diagnostic = refusal(source, "none")
    assert diagnostic.code == "too-deep"
    assert diagnostic.place is not None


def test_nesting_near_both_limits_survives_json():
    assert through_json(nested(63, 62)).count('"tf.X"') == 64


@pytest.mark.parametrize("use", ["%a#²", "%a#1", "%a#" + "9" * 5000, "%b"])
def test_repeated_signature_checks_its_operands(use):
    lines = [f'"tf.X"({each}) : (f32) -> ()' for each in ("%a", use)]
    source = "\n".join(["func.func @f(%a: f32) {", *lines, "return }"])
    assert refusal(source, "none").place.line == 3


def test_ops_may_share_a_line():
    ops = [f'%{n} = "tf.X"() : () -> f32 loc("n{n}")' for n in range(3)]
    assert through_json(" ".join(ops)) == through_json("\n".join(ops))


def test_long_location_is_cut_to_its_name():
    source = '#name = loc("x")\n' + holding(location=f"fused[{', '.join(['#name'] * 5000)}]")
    op = load(source).functions[0].body.first
    assert (op.origin, op.loc) == ("x", "")


def test_bom_and_crlf_change_nothing():
    source = holding('"a"', '"x"')
    assert through_json("\ufeff" + source.replace("\n", "\r\n")) == through_json(source)


def test_arguments_that_are_spelled_alike_keep_their_own_attributes_and_locations():
    spellings = ['{a.b = "x"}', '{a.b = "x"} loc("second")', '{a.b = "x}"}', '{a.b = "x}y"}', ""]
    args = ", ".join(f"%a{i}: tensor<f32> {each}" for i, each in enumerate(spellings * 2))
    (function,) = load(f"func.func @f({args}) {{ return }}").functions
    assert [arg.attrs.get("a.b") for arg in function.args] == ["x", "x", "x}", "x}y", None] * 2
    assert [arg.name for arg in function.args[:3]] == ["a0", "second", "a2"]


def test_an_alias_of_one_text_does_not_change_the_next():
    function = "func.func private @f(tensor<7x3x!tf_type.string>)"
    assert "tensor<7x3xf32>" in write_mlir(load(f"!tf_type.string = f32\n{function}"))
    assert "tensor<7x3x!tf_type.string>" in write_mlir(load(function))


@pytest.mark.parametrize("gap", [" ", "\n", ' loc("b") ', "\r\n"])
def test_an_island_keeps_its_attributes_after_an_op_that_is_spelled_alike(gap):
    op = 'tf_executor.island wraps "tf.NoOp"() : () -> ()'
    graph = f"tf_executor.graph {{\n%a = {op}\n%b = {op}{gap}{{own}}\ntf_executor.fetch\n}}"
    (island,) = load(f"func.func @f() {{\n{graph}\nreturn\n}}").body.find("tf_executor.island")
    assert list(island.attrs) == ["own"]
