#!/usr/bin/env python3
from raiz.cli import main

if __name__ == "__main__":
    main()
