from uncheese.cli.app import main

main()
