"""MetaPhlAn's markers, and its way from reads on them to a profile."""
