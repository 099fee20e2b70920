"""One module for each assignment, named chNN_topic.py and defining ``ASSIGNMENT``."""
