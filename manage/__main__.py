from manage.cli import main

main(prog_name="pin-profile")
