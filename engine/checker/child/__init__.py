"""What runs beside the student's program, under the user's choice of Python.

It only calls and reports: all judging is done in the parent. It must run on Python 3.7 with the
standard library alone, and its modules import each other by relative names.
"""
