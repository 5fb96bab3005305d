"""A setup at any temperature and any three chemical potentials, compiled."""
