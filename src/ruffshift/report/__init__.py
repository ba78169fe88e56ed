"""Everything a person reads. Renders plain data and decides nothing."""
