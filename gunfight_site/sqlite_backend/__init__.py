"""Django's SQLite backend, with this process's writers served in order of arrival."""
