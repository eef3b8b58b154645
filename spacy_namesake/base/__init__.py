"""What every stage stands on: columns, safe writes, progress bars, and dates and types."""
