# The frozen notebook is marked by test_class.py, and is not for nbval.
collect_ignore = ["frozen"]
