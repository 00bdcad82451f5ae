"""Text that the parser refuses, as MLIR does, and what it says. `»` marks the place it names."""

import pytest

import stablehlo_fast as sf

T = "tensor<2xf32>"


def attribute(text):
    return f'"a.b"() {{a = {text}}} : () -> ()'


def body(*lines):
    # The blanks at the end let the line cache, which reads ahead, reach every line.
    head = f'sdy.mesh @m = <["x"=2]>\nfunc.func @f(%a: {T}, %i: tensor<2xi32>) {{'
    return "\n".join([head, *lines, "return", "}", " " * 64])


def rule(rest):
    return attribute(f"#sdy.op_sharding_rule<([i, j])->([i, j]) {rest}>")


ABS = f"%0 = stablehlo.abs %a : {T}"
MALFORMED = [
    ("func.func @f() {»", "expected an op or '}', but the text ends here"),
    (attribute('»"open'), "not closed before the end of the text"),
    (attribute(r'"a»\q"'), r"unknown escape '\q'"),
    (attribute("»\x1b"), r"expected an attribute, but found '\1B'"),
    (attribute("»{b = 1, b}"), "has the key 'b' twice"),
    (attribute("»256 : i8"), "'256' is out of range for i8"),
    (attribute("»-1 : ui8"), "'-1' is out of range for ui8"),
    (attribute("»18446744073709551616"), "is out of range for i64"),
    (attribute("»1 : f32"), "needs a decimal point"),
    (attribute("»0x1FFFF : f16"), "is not a bit pattern of f16"),
    (attribute("array<»i4: 1>"), "an array holds i1, or"),
    (attribute("dense<[1»]> : tensor<2xi8>"), "this one has length 1"),
    (attribute("dense<[[»1]]> : tensor<1x1x1xi8>"), "not nested deeply enough"),
    (attribute("dense<»1> : tensor<?xi8>"), "need a static shape"),
    (attribute('dense<»"0x010203"> : tensor<2xi8>'), "neither one element"),
    (attribute("tensor<2x»tuple<>>"), "cannot have elements of type 'tuple<>'"),
    (attribute("tensor<»9223372036854775808xi8>"), "does not fit in a signed 64-bit integer"),
    (attribute("!quant.uniform<»i33:f32, 1.0>"), "integer of 1 to 32 bits"),
    (attribute("»#missing"), "#missing is not defined before this use"),
    (attribute("#a.b<(»]>"), "expected ')', but found ']'"),
    (attribute("»#stablehlo.nothing<>"), "has no attribute '#stablehlo.nothing'"),
    (attribute("#stablehlo<precision »LOW>"), "one of DEFAULT, HIGH, HIGHEST, but found 'LOW'"),
    (attribute("#stablehlo.dot<»lhs = [0]>"), "a field of #stablehlo.dot, each once (lhs_batch"),
    (attribute("#stablehlo.channel_handle<type = 1»>"), "expected the field handle"),
    (attribute("#stablehlo.conv<»[b, 1, f]x[i, o]->[b, f]>"), "must hold b, f and the spatial"),
    (attribute("#sdy.sharding<@m, [{»x}]>"), "the name of an axis, in double quotes"),
    (attribute("#sdy.sharding<@m, [{?}»p01]>"), "a priority, as p0 or p12"),
    (rule("{»j=2, i=2}"), "must be in order: i, j, k"),
    ("#a = 1\n»#a = 2", "#a is defined twice"),
    ('"a.b"() : () -> () loc(»#gone)', "#gone is never defined"),
    ('"a.b"() ({ "a.c"()[»^gone] : () -> () }) : () -> ()', "has no block ^gone"),
    (body(f"%0 = stablehlo.abs »%b : {T}"), "%b is not defined"),
    (body(ABS, f"»{ABS}"), "%0 is already defined"),
    (body(ABS, f"%1 = stablehlo.abs »%i : {T}"), "has the type 'tensor<2xi32>', but is used"),
    (body(ABS, f"%1 = stablehlo.abs »%0#1 : {T}"), "%0 has no result #1"),
    (body(ABS, f"»%1:2 = stablehlo.abs %a : {T}"), "for 2 results, but the op has 1"),
    (body(f'{ABS} loc("a")', f'%1 = stablehlo.abs %a : {T} loc("a") »loc(#b)'), "found 'loc'"),
    (body(f'"a.b"() ({{ {ABS} }}) : () -> ()', f"%1 = stablehlo.abs »%0 : {T}"), "not defined"),
    (body(f"%0 = »stablehlo.add %a : {T}"), "takes 2 operands, but this one has 1"),
    (body(f"%0 = »stablehlo.abs %a : ({T}, {T}) -> {T}"), "1 operand but 2 operand types"),
    (body(f"%0 = »stablehlo.abss %a : {T}"), "has no op 'stablehlo.abss'"),
    (body("»stablehlo.sort %a"), "has only the generic form"),
    (body("»other.op %a"), "can be read only in the generic form"),
    (body(f"%0 = stablehlo.reshape %a : »{T}"), "expected a function type"),
    (body(f"%0 = stablehlo.reverse %a, »dim = [0] : {T}"), "expected 'dims', but found 'dim'"),
    (body("stablehlo.while() cond { »return } do {}"), "here it must be written func.return"),
    (body(f"stablehlo.reduce(%a init: %a) applies »stablehlo.divide : {T}"), "a commutative op"),
]

# MLIR's verifier refuses these; our IR has no way to hold them.
UNREPRESENTABLE = [
    (f"stablehlo.abs %a {{sdy.sharding = #sdy.sharding<@m, [{{}}]>}} : {T}", "sharding_per_value"),
    (f"stablehlo.abs %a {{sdy.sharding = #sdy.sharding_per_value<[]>}} : {T}", "0 shardings for 1"),
    (f"stablehlo.abs %a {{sdy.sharding_rule = 1}} : {T}", "must be a #sdy.op_sharding_rule"),
    (f'sdy.reshard %a <@m, [{{"x":(1)1}}]> : {T}', "a size of at least 2, not (1)1"),
    (f'"sdy.reshard"(%a) : ({T}) -> {T}', "needs the attribute sharding"),
    *(
        (
            f"stablehlo.abs %a {{sdy.sharding_rule = "
            f"#sdy.op_sharding_rule<([ij])->([ij]) {{i=1, j=2}} {sets}>}} : {T}",
            message,
        )
        for sets, message in [
            ("reduction={j, i}", "must be in order, each once"),
            ("need_replication={i} permutation={i}", "can be in only one of"),
            ("permutation={k}", "'k' has no size"),
        ]
    ),
    (
        '"func.func"() <{sym_name = "g", function_type = (i8) -> ()}> '
        "({ ^b(%x: i1): func.return }) : () -> ()",
        "has the type 'i1', but the function's type gives it 'i8'",
    ),
]


@pytest.mark.parametrize(("marked", "message"), MALFORMED, ids=[it[1] for it in MALFORMED])
def test_message_and_place(marked, message):
    before = marked.partition("»")[0].split("\n")
    with pytest.raises(sf.Error) as refusal:
        sf.parse(marked.replace("»", ""))
    assert message in refusal.value.cause
    assert (refusal.value.line, refusal.value.column) == (len(before), len(before[-1]) + 1)


@pytest.mark.parametrize(("op", "message"), UNREPRESENTABLE, ids=[it[1] for it in UNREPRESENTABLE])
def test_what_the_ir_cannot_hold(op, message):
    with pytest.raises(sf.Error) as refusal:
        sf.parse(body(op))
    assert message in refusal.value.cause


def test_mlir_refuses_them_too(oracle):
    texts = [marked.replace("»", "") for marked, _ in MALFORMED]
    texts += [body(op) for op, _ in UNREPRESENTABLE]
    assert [text for text in texts if oracle.outcome(text).kind != "refused"] == []
