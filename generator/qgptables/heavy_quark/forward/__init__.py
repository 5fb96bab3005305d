"""From a collision and a potential to R_AA. Equations and tables are those of arXiv:2604.09198."""
