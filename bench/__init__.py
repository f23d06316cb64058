"""Times Katachi and its peers. `scripts/bench` runs it."""
