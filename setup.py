"""Finds the packages. Everything else about the build is in pyproject.toml."""

from setuptools import find_packages, setup

# Top-level folders that ship as package data, beneath the three import names.
DATA_PACKAGES = {"app.assets": "assets", "app.plugins": "plugins", "renderer.shaders": "shaders"}
CODE_PACKAGES = ["app", "meshcore", "renderer"]

found = find_packages(include=[*CODE_PACKAGES, *(f"{name}.*" for name in CODE_PACKAGES)])
setup(
    packages=[*found, *DATA_PACKAGES],
    package_dir={name: name for name in CODE_PACKAGES} | DATA_PACKAGES,
)
