"""The page on what `import qgptables` offers, from its signatures and docstrings."""

import inspect
import re
import textwrap

import qgptables

HEADER = """# Python reference

<!-- Written by scripts/write_schemas.py, from the docstrings. -->

These are all the names that `import qgptables` offers. Energies are in GeV and lengths in fm.
The examples assume `import qgptables`, `import numpy as np` and a release in `tables/v1`.
[Reading and evaluating](reading.md) has longer ones.
"""
LINE_WIDTH = 100
INHERITED = {qgptables.Release: ("table", "verdict")}  # the rest of its base is for our own code
FOR_OUR_OWN_CODE = {
    qgptables.Correlator: ("scaled", "mapped", "is_correlated"),
    qgptables.Kernel: ("mirror_sign",),
}


def python_reference():
    sections = []
    for name in sorted(qgptables.__all__, key=str.lower):
        thing = getattr(qgptables, name)
        sections.append(section("##", name, thing))
        if inspect.isclass(thing):
            sections += [section("###", f"{name}.{key}", each) for key, each in members(thing)]
    return "\n".join([HEADER, *sections])


def members(owner):
    yield from ((key, getattr(owner, key)) for key in INHERITED.get(owner, ()))
    for key, member in vars(owner).items():
        is_code = isinstance(member, property | classmethod) or inspect.isfunction(member)
        is_private = key.startswith("_") and key != "__call__"
        if is_code and not is_private and key not in FOR_OUR_OWN_CODE.get(owner, ()):
            yield key, getattr(owner, key)


def section(level, name, thing):
    is_error = inspect.isclass(thing) and issubclass(thing, BaseException)
    call = (
        "" if is_error or isinstance(thing, property) else f"```\n{call_of(name, thing)}\n```\n\n"
    )
    return f"{level} `{name}`\n\n{call}{as_markdown(inspect.getdoc(thing))}\n"


def call_of(name, function):
    """Return the signature without its types, on one line if that fits."""
    signature = inspect.signature(function)
    plain = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    call = name + str(signature.replace(parameters=plain, return_annotation=signature.empty))
    if len(call) <= LINE_WIDTH:
        return call
    arguments = re.split(r", (?![^(]*\))", call[len(name) + 1 : -1])  # not within brackets
    return "\n".join([f"{name}(", *(f"    {each}," for each in arguments), ")"])


def as_markdown(docstring):
    text, _, example = docstring.partition("\n\nExample:\n")
    text, _, arguments = text.partition("Args:\n")
    items = re.sub(r"(?m)^    (\w+):", r"- `\1`:", arguments).replace("\n        ", "\n  ")
    # Lines that are laid out in columns keep their layout.
    text = re.sub(r"(?m)^(\w+:  )", r"    \1", text) + items
    return f"{text}\n\n```\n{textwrap.dedent(example)}\n```" if example else text
