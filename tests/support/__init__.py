"""Slow, obvious versions and toy inputs that several tests share."""
