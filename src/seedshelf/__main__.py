from seedshelf.cli.main import main

main()
