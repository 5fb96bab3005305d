from dataclasses import replace

from qgptables.products import PRODUCTS


def without_plots():
    """Return the products for a test that is not about the report: plots take most of a build."""
    return [replace(product, plots=lambda _: ()) for product in PRODUCTS]
