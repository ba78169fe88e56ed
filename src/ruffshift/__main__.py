from ruffshift.main import main

main()
