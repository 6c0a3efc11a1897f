"""Components shared by the learned stages: node attributes, feature templates and a classifier."""
