"""The `promptc` command."""

import sys


def main() -> None:
    from promptc.cli.app import run_command

    sys.exit(run_command(sys.argv[1:]))


if __name__ == "__main__":
    main()
