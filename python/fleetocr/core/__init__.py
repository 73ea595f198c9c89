"""What every stage shares: array types, geometry, scripts, protocols and files."""
