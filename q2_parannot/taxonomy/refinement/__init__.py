"""From an ASV's hits to a decision, a new label and the evidence for it."""
