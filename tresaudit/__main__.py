from tresaudit.cli import main

main()
