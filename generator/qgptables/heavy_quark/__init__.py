"""The in-medium heavy-quark potential from bottomonium suppression: arXiv:2604.09198."""
