"""The commands that build and run gateware."""

from __future__ import annotations

import argparse


def add_commands(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Add `board`, `build`, `export` and `selftest`."""
