"""Typed scene settings, TOML loading and overrides."""
