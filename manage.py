#!/usr/bin/env python
from gunfight_site.cli import main

if __name__ == "__main__":
    main()
