"""From measured R_AA to the potential. Equations and tables are those of arXiv:2604.09198."""
