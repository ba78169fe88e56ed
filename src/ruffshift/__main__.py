from ruffshift.hook import main

main()
