"""`python -m vkcity` is the `vkcity` command."""

from vkcity.app.cli import main

if __name__ == "__main__":
    main()
