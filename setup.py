"""Maps the top-level folders into the one ``jam_edge`` namespace."""

from setuptools import find_packages, setup

FOLDERS = ["quantize", "notebooks", "overlays", "board_scripts"]

setup(
    packages=find_packages(include=["jam_edge*"])
    + [f"jam_edge.{name}" for name in find_packages(include=[f"{f}*" for f in FOLDERS])],
    package_dir={"jam_edge": "jam_edge"} | {f"jam_edge.{folder}": folder for folder in FOLDERS},
)
