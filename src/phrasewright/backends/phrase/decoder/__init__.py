"""Log-linear beam search over translation options."""
