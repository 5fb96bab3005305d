from typing import get_args

from qgptables.core.spec import Spec
from qgptables.products import PRODUCTS


def descendants(kind):
    for child in kind.__subclasses__():
        yield child
        yield from descendants(child)


def admits_none(annotation):
    return annotation is type(None) or any(map(admits_none, get_args(annotation)))


def test_no_field_of_a_spec_stands_for_an_earlier_version():
    """A migration gives an earlier format its value. Then no use of the field need branch on it."""
    specs = {kind for kind in descendants(Spec) if kind.__module__.startswith("qgptables.")}
    assert specs > {product.settings for product in PRODUCTS}
    optional = [
        f"{kind.__name__}.{name}"
        for kind in specs
        for name, field in kind.model_fields.items()
        if admits_none(field.annotation)
    ]
    assert optional == []
