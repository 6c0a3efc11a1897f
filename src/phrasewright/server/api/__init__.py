"""Phrasewright's JSON API, which the workbench pages also use."""
