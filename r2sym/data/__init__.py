"""Tables to exact sums, and least squares on those sums."""
