"""The translation methods. Each implements the Backend protocol and has an entry in the registry."""
