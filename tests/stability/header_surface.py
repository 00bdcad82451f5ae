"""The declarations of the two installed headers."""

import re

from harness.samples import ROOT

INCLUDE = ROOT / "csrc/capi/include"


def code_of(text):
    """Without comments and preprocessor lines, on one line."""
    return " ".join(re.sub(r"(?m)//.*|^#.*", "", text).split()).replace("( ", "(")


def c_facts():
    code = code_of((INCLUDE / "stablehlo_fast.h").read_text(encoding="utf-8"))
    declarations = re.findall(r"(?:STABLEHLO_FAST_API|(?=typedef))\s*([^;]*);", code)
    return declarations + re.findall(r"STABLEHLO_FAST_\w+ = \d+", code)


def cpp_facts(text=None):
    text = text or (INCLUDE / "stablehlo_fast.hpp").read_text(encoding="utf-8")
    return list(_scope_facts("", code_of(text)))


def _declarations(code):
    """Yields each declaration's head, and what its braces hold; None if it has none."""
    depth = start = opened = 0
    for mark in re.finditer(r"= \{\}|[{};]", code):  # The first is a default value, not a body.
        if mark[0] == "{":
            opened = opened if depth else mark.start()
            depth += 1
        elif mark[0] == "}":
            depth -= 1
            if not depth:
                yield code[start:opened].strip(), code[opened + 1 : mark.start()]
                start = mark.end()
        elif mark[0] == ";" and not depth:
            if head := code[start : mark.start()].strip():
                yield head, None
            start = mark.end()


def _scope_facts(scope, code, is_public=True):
    """A field has its position, since an aggregate's initializer goes by that."""
    fields = 0
    for head, body in _declarations(code):
        if access := re.match(r"(public|protected|private): ", head):
            is_public, head = access[1] == "public", head[access.end() :]
        if not is_public or head == "namespace detail":
            continue
        if opens := re.match(r"(namespace|class|struct|enum class) (\w+)", head):
            inner = f"{scope}::{opens[2]}".removeprefix("::")
            yield f"{scope}: {head}".removeprefix(": ")
            if opens[1] == "enum class":
                yield from (f"{inner}: {each.strip()}" for each in body.split(",") if each.strip())
            else:
                yield from _scope_facts(inner, body, is_public=opens[1] != "class")
        elif "(" in head:
            yield f"{scope}: {head.partition(' : ')[0]}"  # Without a constructor's initializers.
        else:
            yield f"{scope} field {fields}: {head}"
            fields += 1
