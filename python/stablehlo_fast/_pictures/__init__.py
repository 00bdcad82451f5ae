"""Shows a report: as text for a terminal, and as one HTML page."""
