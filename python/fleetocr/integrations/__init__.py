"""fleetocr behind other tools. Each module needs an extra, and is imported only by its user."""
