"""Providers of translation options other than the phrase table. The search chooses among their options."""
