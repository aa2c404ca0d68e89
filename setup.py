"""Builds the compiled prefilter; everything else is in pyproject.toml."""

from pathlib import Path

from setuptools import Extension, setup

KERNEL = Path("q2_parannot/ko/prefilter")

setup(
    ext_modules=[
        Extension(
            "q2_parannot.ko.prefilter._kernel",
            sources=sorted(map(str, KERNEL.glob("*.c"))),
            depends=sorted(map(str, KERNEL.glob("*.h"))),
            libraries=["m"],
            extra_compile_args=["-std=c11", "-O3", "-Wall", "-Wextra", "-fvisibility=hidden"],
        )
    ],
)
