"""Document formats: readers that extract a file's text as segments and write translations back."""
