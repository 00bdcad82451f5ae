"""The public Python API, found by looking at the package."""

import inspect
import typing
from dataclasses import is_dataclass

import stablehlo_fast as sf
from stablehlo_fast._report import records

CONSTRUCTED = (sf.Error, sf.Limits)  # The classes that users call.
PROTOCOLS = ("__bool__", "__getitem__", "__iter__", "__len__", "__str__")


def public_objects():
    """Each function and class, by name. A report's rows are public, though not exported."""
    found = {name: getattr(sf, name) for name in sf.__all__ if name != "ir"}
    found |= {f"ir.{name}": getattr(sf.ir, name) for name in sf.ir.__all__}
    rows = {name: each for name, each in vars(records).items() if is_dataclass(each)}
    return found | {f"Report/{name}": each for name, each in rows.items()}


def members(cls):
    """Those that the project defines: a function for a method, and otherwise the type as text."""
    found = {}
    for owner in reversed(cls.__mro__):
        if not owner.__module__.startswith("stablehlo_fast"):
            continue
        for name, member in vars(owner).items():
            if isinstance(member, property):
                found[name] = spelled(member.fget.__annotations__["return"])
            elif inspect.isfunction(member):
                found[name] = member
        found |= {name: spelled(each) for name, each in inspect.get_annotations(owner).items()}
    if cls is sf.Error:
        found |= {each.name: spelled(each.annotation) for each in parameters(cls)}
    return {name: each for name, each in found.items() if name[0] != "_" or name in PROTOCOLS}


def parameters(function):
    return [each for each in inspect.signature(function).parameters.values() if each.name != "self"]


def spelled(annotation):
    if isinstance(annotation, typing.ForwardRef):
        return annotation.__forward_arg__
    return annotation if isinstance(annotation, str) else annotation.__name__


def call_facts(name, function):
    """A new optional parameter adds a line and changes none. A new required one changes the first."""
    each_one = parameters(function)
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    required = [p.name for p in each_one if p.default is p.empty and p.kind not in variadic]
    returned = function.__annotations__["return"] if inspect.isfunction(function) else name
    yield f"{name}({', '.join(required)}) -> {returned}"
    for position, each in enumerate(each_one):
        place = f" {position}" if each.kind <= each.POSITIONAL_OR_KEYWORD else ""
        kind = each.kind.name.lower().replace("_", "-")
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name} takes {each.name}: {spelled(each.annotation)}{default} ({kind}{place})"


def python_facts():
    yield f"__version__: {type(sf.__version__).__name__}"
    for name, each in public_objects().items():
        if inspect.isfunction(each) or each in CONSTRUCTED:
            yield from call_facts(name, each)
        if inspect.isclass(each):
            bases = [base.__name__ for base in each.__bases__ if base.__name__[0] != "_"]
            yield f"{name} is a class"
            yield from (f"{name} derives from {base}" for base in bases if base != "object")
            for member, what in members(each).items():
                if isinstance(what, str):
                    yield f"{name}.{member}: {what}"
                else:
                    yield from call_facts(f"{name}.{member}", what)
        elif not inspect.isfunction(each):
            yield f"{name} is a type alias"
