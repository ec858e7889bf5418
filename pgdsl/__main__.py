from pgdsl.cli.app import main

main()
