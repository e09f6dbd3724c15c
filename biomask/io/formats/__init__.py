"""A module a format, or family of them. `biomask.io.table` lists what each can do."""
