"""`python -m biomask`."""

from biomask.cli import main

if __name__ == "__main__":
    main()
