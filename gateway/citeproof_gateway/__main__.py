from citeproof_gateway.cli.main import main

main()
