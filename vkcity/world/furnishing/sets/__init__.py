"""Sets: objects that belong together, such as a desk with its chair and clutter, placed as one."""
