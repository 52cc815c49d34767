"""A module for each command, which declares its options and checks them.

`--help` imports all of these, so they import nothing slow. What needs more is in `vkcity.app.tasks`.
"""
