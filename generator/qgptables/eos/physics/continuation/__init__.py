"""Values where the model has none: for any densities, and for any T and mu.

Both directions treat matter that is colder than the domain as conformal, and hotter matter as
having a constant speed of sound. So they agree without charge. With too much charge they do not.
"""
