"""A study: its schema, its file, the form that macros read, and drafts of new ones."""
