from bazelw.cli.main import main

main()
