"""What every layer shares: errors, files, progress and registries."""
