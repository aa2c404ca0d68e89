"""KO results for people and other programs: text layouts, the workbook and the report."""
