"""Whole systems: the table of methods, and recognition, search and evaluation with any of them.

A *source* is a picture, as an array, or the path of an image file. Nothing here prints or starts a
process: a `Runner` says where work runs and who hears about it.
"""
