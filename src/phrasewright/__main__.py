"""`python -m phrasewright`"""

from phrasewright.cli import main

main()
