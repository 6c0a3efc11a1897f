"""The engine directory: its manifest, the SQLite memory and termbase, and the training sources."""
