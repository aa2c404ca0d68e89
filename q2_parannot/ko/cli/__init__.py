"""The `pkofamscan` command, which needs no QIIME 2."""
