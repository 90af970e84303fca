from tb.cli.conftest import _in_a_scratch_folder, memfoam

__all__ = ["_in_a_scratch_folder", "memfoam"]
