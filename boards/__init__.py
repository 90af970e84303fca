"""Boards, bitstream builds and Verilog export."""
