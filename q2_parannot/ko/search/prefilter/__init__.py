"""The compiled prefilter, which chooses what HMMER looks at. See docs/ko-search.md."""
