"""What only the configs `paper` and `arnn` use."""
