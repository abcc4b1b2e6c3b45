"""`python -m waymind`."""

from waymind.cli import main

raise SystemExit(main())
