"""Outside programs, each behind a protocol of `domain.ports`."""
