"""Files as people have them, and the things that are nearly modules."""

import gzip
import lzma
import re
import runpy

import pytest

import stablehlo_fast as sf
from harness.samples import MLP, SMALL

BANNER = "// -----// IR Dump After Canonicalizer (canonicalize) //----- //\n"
SAME_MODULE = {
    "crlf": SMALL.replace("\n", "\r\n").encode(),
    "tabs": SMALL.replace("  ", "\t").encode(),
    "utf-8 mark": SMALL.encode("utf-8-sig"),
    "powershell": SMALL.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": SMALL.encode("utf-16-le"),
    "utf-16 big-endian": SMALL.encode("utf-16-be"),
    "utf-32": SMALL.encode("utf-32"),
    "banner": (BANNER + SMALL).encode(),
    "latin-1 comment": ("// café\n" + SMALL).encode("latin-1"),
    "no module": SMALL.removeprefix("module {").removesuffix("}\n").encode(),
    "no last newline": SMALL.rstrip().encode(),
    "gzip": gzip.compress(SMALL.encode()),
    "gzip in two members": gzip.compress(SMALL[:50].encode()) + gzip.compress(SMALL[50:].encode()),
    "xz": lzma.compress(SMALL.encode()),
    "utf-16 in gzip": gzip.compress(SMALL.encode("utf-16")),
}
NEAR_MISSES = {
    "HLO text": b"HloModule jit_f, entry_computation_layout={()->f32[]}\n\nENTRY main {\n}\n",
    "a jaxpr": b"{ lambda ; a:f32[]. let b:f32[] = sin a in (b,) }",
    "Python source": b"# A model.\nimport jax\n",
    "is empty": b" \n// Nothing.\n",
    "has no module": b'#loc1 = loc("x")\n',
    "zip archive": b"PK\x03\x04\x14\x00",
    "binary file": b"\x7fELF\x02\x01\x01\x00\x00",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
    "repr of a Python string": repr(SMALL).encode(),
    "gzip file is cut off": gzip.compress(SMALL.encode())[:-12],
    "xz file is cut off": lzma.compress(SMALL.encode())[:-20],
    "gzip file is damaged": gzip.compress(SMALL.encode())[:-8] + bytes(8),
    "UTF-16 but is cut off": SMALL.encode("utf-16")[:-1],
}


@pytest.mark.parametrize("form", SAME_MODULE)
def test_every_form_gives_the_same_module(form, tmp_path):
    path = tmp_path / "modèle 1.mlir.gz"  # The suffix says nothing.
    path.write_bytes(SAME_MODULE[form])
    assert str(sf.load(path)) == str(sf.parse(SAME_MODULE[form])) == SMALL


def test_a_str_may_have_a_byte_order_mark_and_other_scripts():
    text = SMALL.replace('"x"', '"数"')
    assert str(sf.parse("\ufeff" + text)) == text.replace("数", r"\E6\95\B0")


@pytest.mark.parametrize("cause", NEAR_MISSES)
def test_near_miss_is_named(cause, tmp_path):
    path = tmp_path / "input"
    path.write_bytes(NEAR_MISSES[cause])
    with pytest.raises(sf.Error, match=cause) as raised:
        sf.load(path)
    assert raised.value.file == str(path)


def test_text_that_is_cut_anywhere_is_called_cut_off():
    text = MLP.read_text()
    for end in range(text.index("module @") + 20, len(text) - 2, 37):
        with pytest.raises(sf.Error, match="cut off"):
            sf.parse(text[:end])


def test_a_whole_text_with_a_fault_is_not_called_cut_off():
    with pytest.raises(sf.Error) as raised:
        sf.parse(SMALL.replace("\n", " ").replace("%0 :", "%1 :"))
    assert "cut off" not in raised.value.cause


def test_only_load_refuses_no_text():
    assert str(sf.parse("")) == str(sf.load(b"module {}")) == "module {\n}\n"


def test_mixing_up_load_and_parse():
    with pytest.raises(sf.Error, match=r"parse\(\) reads text"):
        sf.load(SMALL)
    with pytest.raises(sf.Error, match=r"load\(\) reads files"):
        sf.parse("models/big.mlir")
    with pytest.raises(sf.Error, match=r"absent\.mlir: can't read: no such file"):
        sf.load("absent.mlir")
    with pytest.raises(sf.Error, match="can't load a list"):
        sf.load([])


def test_unpacking_stops_at_its_limit():
    for compress in (gzip.compress, lzma.compress):
        data = compress(SMALL.encode())
        assert str(sf.parse(data, limits=sf.Limits(decompressed_bytes=len(SMALL)))) == SMALL
        with pytest.raises(sf.Error, match="decompressed_bytes"):
            sf.parse(data, limits=sf.Limits(decompressed_bytes=len(SMALL) - 1))


@pytest.mark.parametrize("name", ["nesting_depth", "rank", "mesh_axes"])
def test_a_limit_reaches_the_core(name):
    with pytest.raises(sf.Error, match=name):
        sf.parse(SMALL, limits=sf.Limits(**{name: 1}))


@pytest.mark.parametrize("value", [0, -1, 2**32, 1.5, "9"])
def test_a_bad_limit_is_refused(value):
    with pytest.raises(sf.Error, match="the limit rank must be"):
        sf.parse(SMALL, limits=sf.Limits(rank=value))


def write_dump(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_dump_folder_gives_its_sharded_program(tmp_path):
    compiled = SMALL.replace("abs", "sine")
    write_dump(
        tmp_path,
        {
            "module_0000.jit_iota/module.mlir": "module {}",
            "module_0002.jit_step/module.mlir": SMALL,
            "shardy/module_0002.jit_step/00.input_module.mlir": "module {}",
            "shardy/module_0002.jit_step/01.before_propagation.mlir": compiled,
        },
    )
    assert str(sf.load(tmp_path)) == str(sf.load(tmp_path / "module_0002.jit_step")) == SMALL
    assert str(sf.load(tmp_path / "shardy")) == compiled
    assert str(sf.load(tmp_path / "shardy" / "module_0002.jit_step")) == compiled


def test_a_dump_folder_with_no_clear_choice_is_refused(tmp_path):
    with pytest.raises(sf.Error, match="xla_dump_to"):
        sf.load(tmp_path)
    write_dump(tmp_path, {f"module_{n}.jit_f/module.mlir": SMALL + " " * n for n in (1, 2)})
    with pytest.raises(sf.Error, match=re.compile("2 programs.*module_2.*module_1", re.DOTALL)):
        sf.load(tmp_path)


def test_an_unreadable_file_in_a_dump_folder_is_named(tmp_path):
    (tmp_path / "module.mlir").mkdir()
    with pytest.raises(sf.Error, match=r"module\.mlir: can't read"):
        sf.load(tmp_path)


def test_jax_objects_keep_their_locations(jax):
    lowered = runpy.run_path(str(MLP.with_suffix(".py")))["lower"]()
    for source in (lowered, lowered.compiler_ir()):
        module = sf.load(source)
        assert str(module) == lowered.as_text() == str(sf.load(MLP))
        assert "params['w1']" in module.to_text(locations=True)

    jitted = jax.jit(lambda activations: activations + 1)
    exported = sf.load(jax.export.export(jitted)(1.0))
    assert 'loc("activations")' in exported.to_text(locations=True)
    with pytest.raises(sf.Error, match=r"\.lower\(\.\.\.\) first"):
        sf.load(jitted)
    with pytest.raises(sf.Error, match="can't load a Compiled"):
        sf.load(jitted.lower(1.0).compile())
