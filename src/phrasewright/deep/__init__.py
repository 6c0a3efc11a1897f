"""Deep sentence generation, deep parsing and transfer on Universal Dependencies (Mille 2014)."""
