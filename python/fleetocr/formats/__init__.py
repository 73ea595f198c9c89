"""Pages as text, JSON, hOCR and pictures."""
