"""Spreadsheet parsing and writing, independent of Django: bytes → rows → sections → import plan."""
