"""The names of the options of `def` and `defData`."""

from promptc.spec.block_options import DEF_DATA_RULES, DEF_RULES

__all__ = ["DEF_DATA_RULES", "DEF_RULES"]
