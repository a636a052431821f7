#!/usr/bin/env python
from peer_review.site.command import main

if __name__ == "__main__":
    main()
