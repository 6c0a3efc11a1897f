"""The server's application logic: open engines, a training queue, and the documents being edited."""
