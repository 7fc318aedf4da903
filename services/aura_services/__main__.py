from aura_services.cli.main import main

main()
