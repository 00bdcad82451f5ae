"""`python -m stablehlo_fast` is the `stablehlo-fast` command."""

from ._cli import main

raise SystemExit(main())
