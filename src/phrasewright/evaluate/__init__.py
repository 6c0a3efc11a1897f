"""Evaluation of any system's output: challenge sets, MQM, human ratings, reports and combination."""
