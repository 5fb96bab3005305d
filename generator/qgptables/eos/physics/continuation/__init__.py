"""Values where the model has none: for any densities, and for any T and mu.

Both directions treat uncharged matter that is colder than the domain as conformal, and hotter
matter as having a constant speed of sound. With too much charge they are not each other's inverse.
"""
