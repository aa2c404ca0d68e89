"""The commands that need no QIIME 2: `pkofamscan` and `parannot-exec-annotation`."""
