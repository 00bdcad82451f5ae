"""Deep, wide and self-multiplying text: it is read on a small stack, or refused by name."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import stablehlo_fast as sf


def attribute(text):
    return f'"a.b"() {{a = {text}}} : () -> ()'


def located(text):
    return f'"a.b"() : () -> () loc({text})'


def aliases(count, first, step):
    return "\n".join([first, *(step.format(last=i, next=i + 1) for i in range(count))])


NESTED = {
    "arrays": lambda n: attribute("[" * n + "]" * n),
    "dictionaries": lambda n: attribute("{a = " * n + "1" + "}" * n),
    "tuples": lambda n: attribute("tuple<" * n + ">" * n),
    "functions": lambda n: attribute("(" * n + "i1" + ") -> i1" * n),
    "encodings": lambda n: attribute("tensor<i1, " * n + "1" + ">" * n),
    "opaque": lambda n: attribute("#a.b<" + "(" * n + ")" * n + ">"),
    "locations": lambda n: located('"a"(' * n + '"b"' + ")" * n),
    "regions": lambda n: '"a.b"() ({' * n + "}) : () -> ()" * n,
    "aliases": lambda n: aliases(min(n, 5000), "#a0 = 1", "#a{next} = [#a{last}]"),
}


def on_a_small_stack(work):
    usual = threading.stack_size(256 * 1024)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(work).result()
    finally:
        threading.stack_size(usual)


@pytest.mark.parametrize("kind", NESTED)
def test_deep_nesting_is_read_and_printed_on_a_small_stack(kind):
    def print_twice():
        printed = sf.parse(NESTED[kind](1990)).to_text(locations=True)
        return printed, sf.parse(printed).to_text(locations=True)

    first, second = on_a_small_stack(print_twice)
    assert first == second


@pytest.mark.parametrize("kind", NESTED)
def test_a_million_levels_name_the_limit(kind):
    with pytest.raises(sf.Error, match="more than 2000 levels deep, the nesting_depth limit"):
        on_a_small_stack(lambda: sf.parse(NESTED[kind](1_000_000)))


@pytest.mark.parametrize("kind", ["arrays", "tuples", "regions"])
def test_the_limit_is_exact_and_adjustable(kind):
    limits = sf.Limits(nesting_depth=50)
    sf.parse(NESTED[kind](50), limits=limits)
    with pytest.raises(sf.Error, match="more than 50 levels"):
        sf.parse(NESTED[kind](51), limits=limits)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("tensor<1x1x1xf32>", "rank"),
        ("#sdy.sharding<@m, [{}, {}, {}]>", "rank"),
        ("#sdy.op_sharding_rule<([i, j, k])->([])>", "rank"),
        ('#sdy.mesh<["a"=1, "b"=1, "c"=1]>', "mesh_axes"),
    ],
)
def test_rank_and_mesh_axes_are_limited(text, name):
    sf.parse(attribute(text), limits=sf.Limits(**{name: 3}))
    with pytest.raises(sf.Error, match=f"more than 2 .*, the {name} limit"):
        sf.parse(attribute(text), limits=sf.Limits(**{name: 2}))


@pytest.mark.parametrize(
    ("first", "step"),
    [
        ("#a0 = 1", "#a{next} = [#a{last}, #a{last}]"),
        ("!a0 = i1", "!a{next} = tuple<!a{last}, !a{last}>"),
        ('#a0 = loc("a")', "#a{next} = loc(callsite(#a{last} at #a{last}))"),
    ],
)
def test_aliases_that_double_are_refused(first, step):
    with pytest.raises(sf.Error, match="aliases and nested types spelled out"):
        sf.parse(aliases(100, first, step))


def test_names_with_huge_or_padded_numbers_stay_apart():
    names = ["%1", "%01", "%9999999", "%99999999999999999999", "%a9999999", "%a01", "%a1", "%a1a"]
    lines = [f'{name} = "a.b"() : () -> i8' for name in names]
    lines += [f'"a.use"({name}) : (i8) -> ()' for name in names]
    printed = str(sf.parse("\n".join(lines))).splitlines()
    assert printed[1 + len(names) : -1] == [
        f'  "a.use"(%{index}) : (i8) -> ()' for index in range(len(names))
    ]


def test_long_result_names_are_printed_whole():
    count = 12_000
    lines = ['"a.b"() : () -> i8'] * 100
    lines += [f'%r:{count} = "a.c"() : () -> ({", ".join(["i8"] * count)})']
    lines += [f'"a.use"(%r#{count - 1}) : (i8) -> ()']
    assert f'"a.use"(%100#{count - 1})' in str(sf.parse("\n".join(lines)))
