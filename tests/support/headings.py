"""Headings as people decorate them."""

_HARMLESS = ["{}", "${}$", " {} ", "{}_", "\\mathrm{{{}}}", "{{\\rm {}}}"]
_TELLING = [
    *(
        f"{{}}{tail}"
        for tail in ["/T", "/Tc", "^2", "\N{SUPERSCRIPT TWO}", "'", "*", "+", "-", "?"]
    ),
    *(f"{{}}{tail}" for tail in ["\N{COMBINING CIRCUMFLEX ACCENT}", "\N{PER MILLE SIGN}", "*100"]),
    *(f"{{}} [{unit}]" for unit in ["1e-3", "10^-3", "x100", "T", "log", "1/Tc", "2 GeV"]),
    *["-{}", "1/{}", "|{}|", "\\hat{{{}}}", "\\bar {}", "\N{SQUARE ROOT}{}", "ln({})", "~{}"],
]


def decorated(name, rng, count=60):
    """Yield headings, each with whether it means something else than the bare name."""
    for _ in range(count):
        heading = "".join(rng.choice([letter, letter.upper()]) for letter in name)
        heading = rng.choice(_HARMLESS).format(heading)
        is_telling = rng.random() < 0.7
        yield (rng.choice(_TELLING).format(heading) if is_telling else heading), is_telling
