"""Valid arguments for every operation, at any size, and the sizes at which each is tried.

*Real* sizes are those of the shipped methods. Most are odd, so that they fill no vector register or
tile, and between them their counts, indices and sums pass 8, 15 and 16 bits.
"""
