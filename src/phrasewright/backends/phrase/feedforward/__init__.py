"""Two small neural models that train in seconds on the user's own text: word choice and word order."""
