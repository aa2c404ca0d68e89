"""Taxonomies as text: tables of labels, their styles, and the names in them."""
