import gc


def main() -> None:
    # The imports stay for good, and collecting among them takes a third of a short command.
    gc.disable()
    from manage import cli

    gc.freeze()
    gc.enable()
    cli.main(prog_name="pin-profile")


if __name__ == "__main__":
    main()
